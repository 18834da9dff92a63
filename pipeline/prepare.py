"""Checks the dataset, and writes what each step may know of it."""

from pipeline.links import dataset_root
from segreplay import layout
from segreplay.array_file import write_arrays
from segreplay.datasets.prepare import prepare
from segreplay.datasets.steps import write_step
from segreplay.files import write_json
from segreplay.params.combination import effective_supervision
from segreplay.params.settings import Settings
from segreplay.sources.fingerprints import fingerprints
from segreplay.store import Store


def main(settings: Settings) -> None:
    root, store = dataset_root(), Store()
    supervision = effective_supervision(settings.method, settings.supervision)
    dataset = settings.dataset.model_copy(update={"root": root})
    steps, validation, counts = prepare(dataset, settings.scenario, supervision, store)
    photos = dict.fromkeys(example.photo for step in (*steps, validation) for example in step.examples)
    write_arrays(layout.BLOCKED, "fingerprints", {"blocked": fingerprints(list(photos), store)})
    for step in steps:
        write_step(layout.step_file(layout.PREPARED, step.number), step, root)
    write_step(layout.VALIDATION, validation, root)
    write_json(layout.DATASET_COUNTS, counts)
