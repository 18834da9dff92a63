"""Mean, spread and the paired difference from the first row."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Any

from scipy.special import stdtrit

from segreplay.study.grid import Experiment, describe


@dataclass(frozen=True)
class Result:
    """An experiment that failed has no figures."""

    experiment: Experiment
    name: str
    miou: dict[str, float | None] | None = None
    replayed: int | None = None
    precision: float | None = None


def study_records(results: Sequence[Result]) -> list[dict[str, Any]]:
    return [
        {
            "name": result.name,
            "variant": describe(result.experiment.variant),
            "row": result.experiment.row.label,
            "seed": result.experiment.seed,
            "miou": result.miou,
            "replayed": result.replayed,
            "precision": result.precision,
        }
        for result in results
    ]


def study_table(results: Sequence[Result]) -> str:
    """A Markdown table for each variant."""
    variants: dict[tuple[str, ...], dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        variants[result.experiment.variant][result.experiment.row.label].append(result)
    tables = []
    for variant, rows in variants.items():
        first = next(iter(rows))
        header = ["", "seeds", "mIoU ± sd", "old", "new", f"vs {first} ± sd", "95% interval", "replayed"]
        header += ["precision %"] * any(result.precision is not None for result in results)
        lines = [header, ["---"] * len(header)]
        lines += [
            [label, *_cells(runs, [] if label == first else rows[first])] for label, runs in rows.items()
        ]
        table = "\n".join(f"| {' | '.join(line[: len(header)])} |" for line in lines)
        tables.append(f"{describe(variant)}\n\n{table}".lstrip())
    return "\n\n".join(tables)


def _cells(runs: list[Result], baseline: list[Result]) -> list[str]:
    own, other = _by_seed(runs, "all"), _by_seed(baseline, "all")
    gains = [own[seed] - other[seed] for seed in own if seed in other]
    return [
        str(len(own)),
        _spread(list(own.values()), ".1f"),
        _mean(_by_seed(runs, "old").values()),
        _mean(_by_seed(runs, "new").values()),
        _spread(gains, "+.1f"),
        _interval(gains),
        _mean((run.replayed for run in runs), ".0f"),
        _mean(run.precision for run in runs),
    ]


def _by_seed(runs: list[Result], group: str) -> dict[int, float]:
    values = {run.experiment.seed: run.miou[group] for run in runs if run.miou}
    return {seed: value for seed, value in values.items() if value is not None}


def _mean(values: Iterable[float | None], form: str = ".1f") -> str:
    known = [value for value in values if value is not None]
    return format(fmean(known), form) if known else "-"


def _spread(values: list[float], form: str) -> str:
    return _mean(values, form) + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def _interval(gains: list[float]) -> str:
    """Student's interval for the mean gain. Where it holds 0, the seeds cannot tell the rows apart."""
    if len(gains) < 2:
        return "-"
    reach = stdtrit(len(gains) - 1, 0.975) * stdev(gains) / len(gains) ** 0.5
    return f"{fmean(gains) - reach:+.1f} to {fmean(gains) + reach:+.1f}"
