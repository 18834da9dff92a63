"""What evaluating one checkpoint leaves: the confusion matrix and a few predictions to look at."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from segreplay.evaluation.confusion import class_iou
from segreplay.files import write_text


@dataclass(frozen=True)
class Sample:
    """One validation photo, its mask and its prediction, each a thumbnail as a data URI."""

    id: str
    photo: str
    truth: str
    predicted: str


@dataclass(frozen=True)
class Scores:
    classes: tuple[str, ...]  # in learning order, the background first
    confusion: np.ndarray  # (true class, predicted class) pixel counts
    images: int
    samples: tuple[Sample, ...]

    @property
    def iou(self) -> list[float | None]:
        return class_iou(self.confusion)


def write_scores(path: Path, scores: Scores) -> None:
    # Only the cells in use: with a thousand classes, nearly all of the million are 0.
    cells = np.column_stack([*scores.confusion.nonzero(), scores.confusion[scores.confusion > 0]])
    write_text(path, json.dumps(asdict(scores) | {"confusion": cells.tolist()}))


def read_scores(path: Path) -> Scores:
    saved = json.loads(path.read_bytes())
    confusion = np.zeros((len(saved["classes"]),) * 2, np.int64)
    rows, columns, pixels = np.array(saved["confusion"], np.int64).reshape(-1, 3).T
    confusion[rows, columns] = pixels
    samples = tuple(Sample(**sample) for sample in saved["samples"])
    return Scores(tuple(saved["classes"]), confusion, saved["images"], samples)
