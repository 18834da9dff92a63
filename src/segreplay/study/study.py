"""From a grid to its results, running only the experiments that the project lacks."""

import json
import re
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path

from segreplay import layout
from segreplay.errors import ParamsError
from segreplay.params.base import ParamsFile
from segreplay.params.overrides import apply_overrides
from segreplay.params.settings import Settings, check_params
from segreplay.progress import say
from segreplay.study.grid import Experiment
from segreplay.study.precision import last_step_precision, read_labels
from segreplay.study.project import Project
from segreplay.study.queue import run_queue
from segreplay.study.table import Result


def run_study(
    folder: Path,
    grid: Sequence[Experiment],
    overrides: Sequence[str] = (),
    jobs: int = 1,
    labels: Path | None = None,
) -> list[Result]:
    """`overrides` apply to every experiment. The whole grid is checked before any of it runs."""
    project, params = Project(folder), ParamsFile(folder / layout.PARAMS)
    truth = read_labels(labels) if labels else None
    finished = project.experiments()
    identities: dict[Experiment, str] = {}
    waiting: dict[str, tuple[str, list[str]]] = {}
    for experiment in grid:
        own = experiment.overrides(["run.evaluate=first_and_last", *overrides])
        settings = check_params(apply_overrides(deepcopy(params), own))
        if any(override.startswith("selector.name=") for override in experiment.row.overrides):
            _check_that_it_selects(settings)
        identity = identities[experiment] = project.identity(settings)
        if identity not in finished:
            waiting.setdefault(identity, (_name(experiment, identity), own))
    say(f"Experiments to run: {len(waiting)} of {len(grid)}.")
    if waiting:
        run_queue(project, dict(waiting.values()), jobs)

    results = []
    finished = project.experiments()
    for experiment, identity in identities.items():
        if ref := finished.get(identity):
            summary = json.loads(project.read(ref, layout.SUMMARY))
            precision = last_step_precision(project, ref, truth) if truth else None
            name = ref.rpartition("/")[2]
            results.append(Result(experiment, name, summary["miou"], summary["replay"]["images"], precision))
        else:
            results.append(Result(experiment, _name(experiment, identity)))
    return results


def _name(experiment: Experiment, identity: str) -> str:
    label = re.sub(r"\W+", "-", experiment.row.label, flags=re.ASCII).strip("-")[:40]
    return f"{label}-seed{experiment.seed}-{identity}"


def _check_that_it_selects(settings: Settings) -> None:
    method = settings.method
    if method.selector:
        cause = f"the method {method.name} always selects with {method.selector}. Add -S method.selector=null"
    elif not (settings.replay_budget and settings.scenario.steps):
        cause = "nothing is replayed. Choose a scenario with later steps, and a method and budget that replay"
    else:
        return
    raise ParamsError(f"Every selector would give the same result: {cause}.")
