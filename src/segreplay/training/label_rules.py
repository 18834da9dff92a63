"""RECALL's and RECALL+'s rules for labels. Arrays hold a channel or IGNORE for each pixel."""

from collections.abc import Iterable

import numpy as np


def inpaint_background(labels: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """The step's labels, with the previous model's prediction wherever they say background."""
    return np.where(labels == 0, previous, labels)


def inpaint_knowledge(labels: np.ndarray, current: np.ndarray, n_old: int) -> np.ndarray:
    """A replay image's labels, with the new classes that the current model sees in its background."""
    return np.where((labels == 0) & (current >= n_old), current, labels)


def class_fraction(labels: np.ndarray, class_id: int) -> float:
    return float(np.mean(labels == class_id))


def size_thresholds(masks: Iterable[np.ndarray], class_ids: range) -> np.ndarray:
    """For each class, the median fraction that it covers in the masks that hold it; 0 if none does."""
    fractions: dict[int, list[float]] = {class_id: [] for class_id in class_ids}
    for mask in masks:
        sizes = np.bincount(mask[mask > 0])
        for class_id in fractions.keys() & set(np.flatnonzero(sizes)):
            fractions[class_id].append(sizes[class_id] / mask.size)
    return np.array([np.quantile(seen or [0.0], 0.5, method="inverted_cdf") for seen in fractions.values()])
