"""The confusion matrix, and intersection over union."""

from collections.abc import Iterable, Sequence

import numpy as np


def confusion_matrix(pairs: Iterable[tuple[np.ndarray, np.ndarray]], n_classes: int) -> np.ndarray:
    """(n, n) int64 pixel counts over (truth, predicted) masks, with the true class as the row.

    A pixel whose truth is outside 0..n-1 is skipped: void, or of a class not yet learned.
    """
    counts = np.zeros((n_classes, n_classes), np.int64)
    for truth, predicted in pairs:
        if truth.shape != predicted.shape:
            raise ValueError(f"a prediction of shape {predicted.shape} for a mask of shape {truth.shape}")
        truth, predicted = truth.ravel(), predicted.ravel()
        # Masks are flat over long runs, so counting runs touches about a hundredth of the pixels.
        changes = (truth[1:] != truth[:-1]) | (predicted[1:] != predicted[:-1])
        ends = np.append(np.flatnonzero(changes), truth.size - 1)
        lengths = np.diff(ends, prepend=-1)
        rows, columns = truth[ends], predicted[ends]
        scored = (rows >= 0) & (rows < n_classes)
        np.add.at(counts, (rows[scored], columns[scored]), lengths[scored])
    return counts


def class_iou(confusion: np.ndarray) -> list[float | None]:
    """Each class's IoU in percent, or None for a class without true pixels."""
    hits, true, predicted = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    return [
        float(100 * hit / (pixels + claimed - hit)) if pixels else None
        for hit, pixels, claimed in zip(hits, true, predicted, strict=True)
    ]


def mean_present(values: Sequence[float | None]) -> float | None:
    present = [value for value in values if value is not None]
    return sum(present) / len(present) if present else None


def mean_ious(iou: Sequence[float | None], n_base: int) -> dict[str, float | None]:
    """`n_base` counts the background and the classes of step 0. Only "all" includes the background."""
    return {"all": mean_present(iou), "old": mean_present(iou[1:n_base]), "new": mean_present(iou[n_base:])}
