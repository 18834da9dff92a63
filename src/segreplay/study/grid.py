"""A study's experiments: a table for each variant, a row for each thing compared, a run for each seed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

BASELINE = "unfiltered"


class Row(NamedTuple):
    label: str
    overrides: tuple[str, ...]


@dataclass(frozen=True)
class Experiment:
    variant: tuple[str, ...]  # overrides; only experiments of one variant are compared
    row: Row
    seed: int

    def overrides(self, common: Sequence[str]) -> list[str]:
        """Presets first, as each replaces a whole section and would undo the changes to its keys."""
        chosen = [*common, *self.variant, *self.row.overrides, f"seed={self.seed}"]
        return sorted(chosen, key=lambda override: "." in override.partition("=")[0])


def selector_rows(selectors: Sequence[str]) -> list[Row]:
    """`unfiltered`, then a row for each NAME, or for each value of a NAME=VALUE,VALUE."""
    rows = []
    for selector in [BASELINE, *selectors]:
        name, _, values = selector.partition("=")
        key = "n" if name.startswith(("prototype_", "pca_")) else "threshold"
        for setting in [[f"{key}={value}"] for value in values.split(",") if value] or [[]]:
            # Both keys are unset first, so that one left in params.yaml by an earlier `-S` cannot leak in.
            choice = [f"name={name}", "n=null", "threshold=null", *setting]
            rows.append(Row(" ".join([name, *setting]), tuple(f"selector.{part}" for part in choice)))
    return rows


def override_row(overrides: Sequence[str]) -> Row:
    return Row(describe(overrides) or "as set", tuple(overrides))


def describe(overrides: Sequence[str]) -> str:
    """Such as "mib replay.per_class=0": a preset goes by its name alone."""
    parts = (override.partition("=${") for override in overrides)
    return " ".join(preset.partition(".")[2].rstrip("}") or whole for whole, _, preset in parts)


def build_grid(
    rows: Sequence[Row], seeds: Sequence[int], axes: Sequence[Sequence[str]] = ()
) -> list[Experiment]:
    """Each axis is a key and then its values. Neighbours in the result share the most stages."""
    variants = product(*([f"{key}={value}" for value in values] for key, *values in axes))
    grid = (Experiment(variant, row, seed) for variant, seed, row in product(variants, seeds, rows))
    return list(dict.fromkeys(grid))
