"""From tags to label maps. CLIP guesses where a class is, and DINOv2 finds what those guesses share."""

from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor

from segreplay.datasets.steps import IGNORE, Example
from segreplay.models.clip import Clip
from segreplay.models.dino import LAYER_WIDTH, Dino
from segreplay.models.pixels import resample_labels
from segreplay.params.frozen import FrozenModel
from segreplay.training.feed import LabelMap, packed
from segreplay.training.labelling import predicted_labels
from segreplay.training.lesson import Lesson
from segreplay.training.words import Words

RIDGE = 3.0  # in units of a feature's mean variance; strong, so that CLIP's mistakes are not learned
_BESIDE_DEEPLAB = ("facebook/dinov2-small", 336)


def located_labels(lesson: Lesson, words: Words) -> list[LabelMap]:
    """For each of the step's photos: its new classes, 0 for anything else, and IGNORE where in doubt."""
    step, params, model = lesson.step, lesson.train.guided, lesson.model
    weights, side = (model.weights, model.train_side) if isinstance(model, FrozenModel) else _BESIDE_DEEPLAB
    dino, clip = Dino(weights, side, lesson.store), Clip(lesson.store).patches(params.side)
    photos = [example.photo for example in step.examples]
    dino.prepare(photos)
    clip.prepare(photos)

    def look(example: Example) -> tuple[list[int], Tensor, Tensor]:
        """The photo's new classes, its last-layer features, and its likeness to each class."""
        features = torch.from_numpy(dino.load(example.photo))[..., -LAYER_WIDTH:].float()
        tags = [class_id for class_id in example.classes if class_id >= step.n_old]
        return tags, features, words.maps(clip.load(example.photo), features.shape[:2])

    evidence: dict[int, Evidence] = {}
    for tags, features, likeness in map(look, step.examples):
        for tag in tags:
            rivals = [class_id for class_id in (*range(step.n_old), *tags) if class_id != tag]
            chance = (likeness[tag] - likeness[rivals].amax(0)).sigmoid()
            evidence.setdefault(tag, Evidence()).add(features, chance >= chance.max() / 2)
    probes = {tag: seen.probe() for tag, seen in evidence.items()}

    def labels(example: Example, before: LabelMap) -> LabelMap:
        tags, features, likeness = look(example)
        found = label_map({tag: probes[tag](features) for tag in tags}, params.doubtful)
        # Where the previous model and CLIP agree on an old class, it stays: the chair at the table.
        old = torch.from_numpy(resample_labels(before(), *found.shape)).long()
        agreed = (old > 0) & (likeness.gather(0, old[None])[0] > likeness[tags].amax(0))
        return packed(np.where(agreed.numpy(), 0, found))

    return list(
        map(labels, step.examples, predicted_labels(lesson.old_network(), photos, lesson), strict=True)
    )


@dataclass(frozen=True)
class Probe:
    """A linear score of patches: 0 for the average patch, and 1 for the average one of the class."""

    centre: Tensor
    direction: Tensor

    def __call__(self, features: Tensor) -> Tensor:
        """Scaled down where the photo's best patch passes 1."""
        scores = (features - self.centre) @ self.direction
        return scores / scores.max().clamp_min(1)


@dataclass
class Evidence:
    """Running sums over the photos with one tag, so that memory does not grow with their number."""

    patches: int = 0
    inside: int = 0
    total: Tensor = field(default_factory=lambda: torch.zeros(LAYER_WIDTH).double())
    total_inside: Tensor = field(default_factory=lambda: torch.zeros(LAYER_WIDTH).double())
    products: Tensor = field(default_factory=lambda: torch.zeros(LAYER_WIDTH, LAYER_WIDTH).double())

    def add(self, features: Tensor, guess: Tensor) -> None:
        rows = features.flatten(0, 1)
        self.patches += len(rows)
        self.inside += int(guess.sum())
        self.total += rows.sum(0)
        self.total_inside += features[guess].sum(0)
        self.products += rows.T @ rows

    def probe(self) -> Probe:
        """The ridge regression of the guesses on the features."""
        centre = self.total / self.patches
        covariance = self.products / self.patches - centre.outer(centre)
        shift = self.total_inside / self.inside - centre
        ridge = RIDGE * covariance.diagonal().mean() + 1e-6
        direction = torch.linalg.solve(covariance + ridge * torch.eye(LAYER_WIDTH), shift)
        return Probe(centre.float(), (direction / (direction @ shift).clamp_min(1e-6)).float())


def label_map(scores: dict[int, Tensor], doubtful: tuple[float, float]) -> np.ndarray:
    best, which = torch.stack(list(scores.values())).max(0)
    labels = torch.tensor(list(scores))[which]
    labels[best < doubtful[1]] = IGNORE
    labels[best < doubtful[0]] = 0
    return labels.numpy()
