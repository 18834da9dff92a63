"""Scoring a checkpoint on validation masks, each at its own size."""

from collections.abc import Iterator

import numpy as np

from segreplay.datasets.steps import StepData
from segreplay.errors import ModelError
from segreplay.evaluation.confusion import confusion_matrix
from segreplay.evaluation.scores import Sample, Scores
from segreplay.evaluation.thumbnails import mask_thumbnail, photo_thumbnail
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.predictor import Predictor
from segreplay.store import Store

SAMPLES = 8
SAMPLE_SIDE = 200


def evaluate(checkpoint: Checkpoint, validation: StepData, store: Store | None) -> Scores:
    """`validation` may hold classes that the checkpoint has yet to learn; their pixels are skipped."""
    names = tuple(known.name for known in checkpoint.classes)
    expected = tuple(known.name for known in validation.classes[: len(names)])
    if names != expected:
        raise ModelError(
            f"The model knows {', '.join(names)}, but the validation set starts with {', '.join(expected)}. "
            "Train it again with this dataset and class order."
        )
    shown = sample_ids(validation)
    samples: dict[str, Sample] = {}

    def pairs() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        masks = Predictor(checkpoint, store).masks([example.photo for example in validation.examples])
        for example, predicted in zip(validation.examples, masks, strict=True):
            truth = validation.labels(example)
            if example.id in shown:
                samples[example.id] = Sample(
                    example.id,
                    photo_thumbnail(example.photo.path, SAMPLE_SIDE),
                    mask_thumbnail(truth, len(names), SAMPLE_SIDE),
                    mask_thumbnail(predicted, len(names), SAMPLE_SIDE),
                )
            yield truth, predicted

    confusion = confusion_matrix(pairs(), len(names))
    return Scores(names, confusion, len(validation.examples), tuple(samples[key] for key in shown))


def sample_ids(validation: StepData) -> list[str]:
    """The first photo of each of a few classes, spread over the learning order.

    The choice ignores the predictions, so every step shows the same photos and none is picked to flatter.
    """
    chosen: list[str] = []
    for class_id in np.unique(np.linspace(1, len(validation.classes) - 1, SAMPLES).round()):
        holding = (one.id for one in validation.examples if class_id in one.classes and one.id not in chosen)
        if (first := next(holding, None)) is not None:
            chosen.append(first)
    return chosen
