"""Mean, spread and the paired difference from the first row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.special import stdtrit

from segreplay.study.grid import Experiment, describe

_FIGURES = ["all", "old", "new", "replayed", "precision"]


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
    runs = pd.DataFrame([record | (record["miou"] or {}) for record in study_records(results)])
    runs = runs.set_index(["variant", "row", "seed"]).reindex(columns=_FIGURES).astype(float)
    tables = []
    for variant, block in runs.groupby("variant", sort=False):
        rows = {label: own.droplevel(["variant", "row"]) for label, own in block.groupby("row", sort=False)}
        first = next(iter(rows))
        header = ["", "seeds", "mIoU ± sd", "old", "new", f"vs {first} ± sd", "95% interval", "replayed"]
        header += ["precision %"] * bool(runs["precision"].count())
        lines = [header, ["---"] * len(header)]
        for label, own in rows.items():
            gains = (own["all"] - rows[first]["all"]).dropna()  # pandas pairs them by seed
            lines.append([str(label), *_cells(own, gains.iloc[:0] if label == first else gains)])
        table = "\n".join(f"| {' | '.join(line[: len(header)])} |" for line in lines)
        tables.append(f"{variant}\n\n{table}".lstrip())
    return "\n\n".join(tables)


def _cells(runs: pd.DataFrame, gains: pd.Series) -> list[str]:
    return [
        str(runs["all"].count()),
        _spread(runs["all"], ".1f"),
        _mean(runs["old"]),
        _mean(runs["new"]),
        _spread(gains, "+.1f"),
        _interval(gains),
        _mean(runs["replayed"], ".0f"),
        _mean(runs["precision"]),
    ]


def _mean(values: pd.Series, form: str = ".1f") -> str:
    return format(values.mean(), form) if values.count() else "-"


def _spread(values: pd.Series, form: str) -> str:
    return _mean(values, form) + (f" ± {values.std():.1f}" if values.count() > 1 else "")


def _interval(gains: pd.Series) -> str:
    """Student's interval for the mean gain. Where it holds 0, the seeds cannot tell the rows apart."""
    if len(gains) < 2:
        return "-"
    reach = stdtrit(len(gains) - 1, 0.975) * gains.sem()
    return f"{gains.mean() - reach:+.1f} to {gains.mean() + reach:+.1f}"
