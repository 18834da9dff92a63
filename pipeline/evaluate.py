"""Scores one step's checkpoint. A step that `run.evaluate` skips leaves an empty file."""

from pipeline.links import dataset_root
from segreplay import layout
from segreplay.datasets.steps import read_step
from segreplay.evaluation.evaluate import evaluate
from segreplay.evaluation.scores import write_scores
from segreplay.files import write_text
from segreplay.models.checkpoint import load_checkpoint
from segreplay.params.settings import Settings
from segreplay.store import Store


def main(settings: Settings, key: str) -> None:
    number, scenario = layout.step_number(key), settings.scenario.name
    checkpoint = load_checkpoint(layout.checkpoint(scenario, number))
    validation = read_step(layout.VALIDATION, dataset_root())
    between = number and len(checkpoint.classes) < len(validation.classes)
    if between and settings.run.evaluate == "first_and_last":
        write_text(layout.scores(scenario, number), "")
    else:
        write_scores(layout.scores(scenario, number), evaluate(checkpoint, validation, Store()))
