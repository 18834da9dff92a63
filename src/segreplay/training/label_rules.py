"""The published rules that change labels. Arrays hold a channel or IGNORE for each pixel."""

import numpy as np
import torch
from torch import Tensor

from segreplay.datasets.runs import Runs
from segreplay.datasets.steps import StepData
from segreplay.training.feed import LabelMap


def void_as_background(labels: LabelMap) -> np.ndarray:
    return labels().clip(0)


def inpaint_background(labels: Tensor, previous: Tensor) -> Tensor:
    """The step's labels, with the previous model's prediction wherever they say background."""
    return torch.where(labels == 0, previous, labels)


def inpaint_knowledge(labels: Tensor, current: Tensor, n_old: int) -> Tensor:
    """A replay image's labels, with the new classes that the current model sees in its background."""
    return torch.where((labels == 0) & (current >= n_old), current, labels)


def size_thresholds(step: StepData) -> dict[int, float]:
    """For each new class, the median fraction that it covers in the step's masks that hold it."""
    fractions: dict[int, list[float]] = {}
    for example in step.examples:
        values, lengths = Runs.unpack(example.mask or b"")
        for class_id in np.unique(values[values >= max(step.n_old, 1)]).tolist():
            fractions.setdefault(class_id, []).append(lengths[values == class_id].sum() / lengths.sum())
    return {key: float(np.quantile(seen, 0.5, method="inverted_cdf")) for key, seen in fractions.items()}


def large_enough(labels: np.ndarray, class_id: int, threshold: float) -> bool:
    return bool(np.mean(labels == class_id) >= threshold)
