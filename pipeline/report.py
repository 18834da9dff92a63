"""Condenses the scores and selections into the run's record, metrics, plots and page."""

from itertools import accumulate

from pipeline.links import linked_source
from segreplay import layout
from segreplay.evaluation.page import write_page
from segreplay.evaluation.plots import write_plots
from segreplay.evaluation.record import record_run
from segreplay.evaluation.run import write_run
from segreplay.evaluation.scores import read_scores
from segreplay.evaluation.summary import write_summary
from segreplay.params.settings import Settings
from segreplay.replay.replay_set import SELECTION
from segreplay.store import Store
from segreplay.tables import read_table


def main(settings: Settings) -> None:
    name, numbers = settings.scenario.name, range(len(settings.scenario.steps) + 1)
    files = {number: layout.scores(name, number) for number in numbers}
    scores = {number: read_scores(path) for number, path in files.items() if path.stat().st_size}
    sizes = settings.scenario.sizes(len(scores[0].classes) - 1)
    run = record_run(
        scores,
        {number: read_table(layout.step_file(layout.SELECTION, number), SELECTION) for number in numbers[1:]},
        known=[1 + total for total in accumulate(sizes)],
        budget=settings.replay_budget,
        settings=settings.sections(key for key in Settings.model_fields if key != "run"),
        source=linked_source(settings.source),
        store=Store(),
    )
    write_run(layout.RECORD, run)
    write_summary(layout.SUMMARY, run)
    write_plots(layout.PLOTS, run)
    write_page(layout.REPORT, {name: run})
