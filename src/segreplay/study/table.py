"""Mean, spread and the paired difference from `unfiltered`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from scipy.stats import t as student

from segreplay.study.grid import BASELINE, Experiment


@dataclass(frozen=True)
class Result:
    experiment: Experiment
    name: str
    miou: dict[str, float | None]
    replayed: int
    precision: float | None


def study_table(results: Sequence[Result]) -> str:
    """A Markdown table for each variant, with a row for each selector and setting."""
    variants: dict[tuple[str, ...], dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        one = result.experiment
        variants[one.variant][f"{one.selector} {one.setting}".strip()].append(result)
    header = [
        "selector",
        "seeds",
        "mIoU ± sd",
        "old",
        "new",
        f"vs {BASELINE} ± sd",
        "95% interval",
        "replayed",
    ]
    header += ["precision %"] * any(result.precision is not None for result in results)
    tables = []
    for variant, rows in variants.items():
        baseline = {result.experiment.seed: result.miou["all"] for result in rows.get(BASELINE, ())}
        lines = [header, ["---"] * len(header)]
        lines += [_row(label, runs, {} if label == BASELINE else baseline) for label, runs in rows.items()]
        table = "\n".join(f"| {' | '.join(line[: len(header)])} |" for line in lines)
        tables.append(f"{' '.join(variant)}\n\n{table}".lstrip())
    return "\n\n".join(tables)


def _row(label: str, runs: list[Result], baseline: dict[int, float | None]) -> list[str]:
    pairs = [(run.miou["all"], baseline.get(run.experiment.seed)) for run in runs]
    gains = [own - other for own, other in pairs if own is not None and other is not None]
    return [
        label,
        str(len(runs)),
        _spread([own for own, _ in pairs if own is not None], ".1f"),
        _mean(run.miou["old"] for run in runs),
        _mean(run.miou["new"] for run in runs),
        _spread(gains, "+.1f"),
        _interval(gains),
        _mean((run.replayed for run in runs), ".0f"),
        _mean(run.precision for run in runs),
    ]


def _mean(values: Iterable[float | None], form: str = ".1f") -> str:
    known = [value for value in values if value is not None]
    return format(fmean(known), form) if known else "-"


def _spread(values: list[float], form: str) -> str:
    return _mean(values, form) + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def _interval(gains: list[float]) -> str:
    """Student's interval for the mean gain. Where it holds 0, the seeds cannot tell the selectors apart."""
    if len(gains) < 2:
        return "-"
    reach = student.ppf(0.975, len(gains) - 1) * stdev(gains) / len(gains) ** 0.5
    return f"{fmean(gains) - reach:+.1f} to {fmean(gains) + reach:+.1f}"
