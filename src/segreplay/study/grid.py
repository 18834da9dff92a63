"""The experiments of a study: variants x seeds x selectors x settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

BASELINE = "unfiltered"


@dataclass(frozen=True)
class Experiment:
    variant: tuple[str, ...]  # its overrides on the study's own axes; only equal variants are compared
    seed: int
    selector: str
    setting: str  # such as "n=-1"; empty for the selector's published value

    @property
    def overrides(self) -> list[str]:
        # Both keys are unset first, so that one left in params.yaml by an earlier `-S` cannot leak in.
        choice = [f"name={self.selector}", "n=null", "threshold=null", *filter(None, [self.setting])]
        return [*self.variant, f"seed={self.seed}", *(f"selector.{part}" for part in choice)]


def build_grid(
    selectors: Sequence[str],
    seeds: Sequence[int],
    ns: Sequence[float] = (),
    thresholds: Sequence[float] = (),
    axes: Mapping[str, Sequence[str]] | None = None,
) -> list[Experiment]:
    """Ordered so that neighbours share the most stages. `unfiltered` is always among the selectors."""

    def settings(selector: str) -> list[str]:
        if selector == BASELINE:
            return [""]
        key, values = ("n", ns) if selector.startswith(("prototype_", "pca_")) else ("threshold", thresholds)
        return [f"{key}={value:g}" for value in values] or [""]

    variants = product(*([f"{key}={value}" for value in values] for key, values in (axes or {}).items()))
    grid = (
        Experiment(variant, seed, selector, setting)
        for variant, seed, selector in product(variants, seeds, [BASELINE, *selectors])
        for setting in settings(selector)
    )
    return list(dict.fromkeys(grid))
