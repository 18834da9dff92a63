"""From a grid to its results, running only the experiments that the project lacks."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from segreplay import layout
from segreplay.errors import ParamsError
from segreplay.params.overrides import load_params
from segreplay.params.settings import Settings, check_params
from segreplay.progress import say
from segreplay.study.grid import Experiment
from segreplay.study.precision import last_step_precision, read_labels
from segreplay.study.project import Project
from segreplay.study.queue import Entry, run_queue
from segreplay.study.table import Result


class Study(NamedTuple):
    results: list[Result]
    failed: dict[str, Path]  # the log of each experiment that failed


def run_study(
    folder: Path,
    grid: Sequence[Experiment],
    overrides: Sequence[str] = (),
    jobs: int = 1,
    labels: Path | None = None,
) -> Study:
    """`overrides` apply to every experiment. The whole grid is checked before any of it runs."""
    project = Project(folder)
    truth = read_labels(labels) if labels else None
    entries = {}
    for experiment in grid:
        own = ["run.evaluate=first_and_last", *overrides, *experiment.overrides]
        settings = check_params(load_params(own, folder / layout.PARAMS))
        _check_selector_counts(settings)
        name = f"{experiment.selector}-seed{experiment.seed}-{project.identity(settings)}"
        entries[experiment] = Entry(name, own, experiment.variant)

    finished = project.experiments()
    waiting = list({entry.name: entry for entry in entries.values() if entry.name not in finished}.values())
    say(f"{len(entries)} experiments: {len(entries) - len(waiting)} finished, {len(waiting)} queued.")
    failed = run_queue(project, waiting, jobs) if waiting else {}

    results = []
    finished = project.experiments()
    for experiment, entry in entries.items():
        if ref := finished.get(entry.name):
            summary = json.loads(project.read(ref, layout.SUMMARY))
            precision = last_step_precision(project, ref, truth) if truth else None
            results.append(
                Result(experiment, entry.name, summary["miou"], summary["replay"]["images"], precision)
            )
    return Study(results, failed)


def _check_selector_counts(settings: Settings) -> None:
    method = settings.method
    if method.selector:
        cause = f"the method {method.name} always selects with {method.selector}. Add -S method.selector=null"
    elif not (settings.replay_budget and settings.scenario.steps):
        cause = "nothing is replayed. Choose a scenario with later steps, and a method and budget that replay"
    else:
        return
    raise ParamsError(f"Every selector would give the same result: {cause}.")
