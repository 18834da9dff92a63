"""How far a step moved the old classes' predictions, measured without any mask."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from segreplay.evaluation.confusion import class_iou, confusion_matrix
from segreplay.images import Photo
from segreplay.models.checkpoint import Checkpoint
from segreplay.replay.replay_set import ReplayImage
from segreplay.store import Store

ASIDE = 10  # photos of a class, at most
_STRIDE = 6  # and at most one in so many, so that a class with few keeps enough to train on


@dataclass(frozen=True)
class Drift:
    """One old class on the photos kept aside, in percent. None where the old model saw it in no photo."""

    name: str
    photos: int  # in which the old model saw the class
    agreement: float | None  # IoU of the old model's pixels and the new model's
    to_new_class: float | None  # of the old model's pixels, those that a new class took


def set_aside(selected: Iterable[ReplayImage], budget: int) -> tuple[list[ReplayImage], list[ReplayImage]]:
    """Each class's photos, in the order picked, as at most `budget` to train on and a few to test."""
    by_class = defaultdict(list)
    for image in selected:
        by_class[image.class_id].append(image)
    replay, aside = [], []
    for images in by_class.values():
        held = range(1, len(images), max(_STRIDE, len(images) // ASIDE))[:ASIDE]
        aside += [images[place] for place in held]
        replay += [image for place, image in enumerate(images) if place not in held][:budget]
    return replay, aside


def measure_drift(
    before: Checkpoint, after: Checkpoint, photos: Sequence[Photo], store: Store
) -> tuple[Drift, ...]:
    from segreplay.models.predictor import Predictor

    old, new = (Predictor(checkpoint, store).masks(photos) for checkpoint in (before, after))
    names = [info.name for info in before.classes]
    return drift_of(zip(old, new, strict=True), names, len(after.classes))


def drift_of(
    pairs: Iterable[tuple[np.ndarray, np.ndarray]], old_names: Sequence[str], n_classes: int
) -> tuple[Drift, ...]:
    """From each photo's mask before and after. `old_names` starts with the background, which is left out."""
    moves, photos = np.zeros((n_classes, n_classes), np.int64), np.zeros(n_classes, int)
    for pair in pairs:
        counts = confusion_matrix([pair], n_classes)
        moves += counts
        photos += counts.any(axis=1)
    agreement = class_iou(moves)
    return tuple(
        Drift(
            name,
            int(photos[k]),
            agreement[k],
            float(100 * moves[k, len(old_names) :].sum() / moves[k].sum()) if photos[k] else None,
        )
        for k, name in enumerate(old_names[1:], 1)
    )
