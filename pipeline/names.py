"""Finds tagged photos in the crawl for each step that was given only class names."""

from pipeline.links import dataset_root, linked_caption, linked_source, read_steps
from segreplay import layout
from segreplay.captions.table import read_captions
from segreplay.datasets.steps import write_step
from segreplay.params.settings import Settings
from segreplay.replay.new_classes import Fourier, fit_fourier, needs_fourier, step_from_names, write_fourier
from segreplay.replay.vectors import read_vectors
from segreplay.sources.table import CRAWL
from segreplay.store import Store
from segreplay.tables import read_table


def main(settings: Settings) -> None:
    steps, crawl, web = (
        read_steps(layout.PREPARED),
        read_table(layout.CRAWL, CRAWL),
        read_vectors(layout.WEB_VECTORS),
    )
    params, source, store = settings.replay.new_classes, linked_source(settings.source), Store()
    fourier: Fourier = {}
    if needs_fourier(settings.method.name, steps[-1].supervision):
        captions = read_captions(layout.CAPTIONS)
        fourier = fit_fourier(steps[0], captions, crawl, params.fourier, source, settings.seed, store)
    write_fourier(layout.FOURIER, fourier)
    for step in steps:
        if step.supervision == "names":
            step = step_from_names(
                step,
                crawl,
                web,
                method_name=settings.method.name,
                params=params,
                source=source,
                caption=linked_caption(settings.caption),
                store=store,
                fourier=fourier,
            )
        write_step(layout.step_file(layout.STEPS, step.number), step, dataset_root())
