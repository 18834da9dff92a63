"""From tags to label maps. CLIP guesses where a class is, and DINOv2 finds what those guesses share."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.resources import files

import numpy as np
import torch
import torch.nn.functional as F
import yaml
from torch import Tensor

from segreplay.datasets.classes import ClassInfo
from segreplay.datasets.steps import IGNORE, Example
from segreplay.models.clip import Clip
from segreplay.models.dino import LAYER_WIDTH, Dino
from segreplay.params.frozen import FrozenModel
from segreplay.training.feed import LabelMap, packed
from segreplay.training.lesson import Lesson

CLIP_SCALE = 100  # the temperature that CLIP was trained with
RIDGE = 3.0  # in units of a feature's mean variance; strong, so that CLIP's mistakes are not learned


def located_labels(lesson: Lesson) -> list[LabelMap]:
    """For each of the step's photos: its new classes, 0 for anything else, and IGNORE where in doubt."""
    step, params, model = lesson.step, lesson.train.guided, lesson.model
    weights, side = (model.weights, model.train_side) if isinstance(model, FrozenModel) else _FOR_DEEPLAB
    dino, clip = Dino(weights, side, lesson.store), Clip(lesson.store)
    photos = [example.photo for example in step.examples]
    dino.prepare(photos)
    words = Words.of(step.classes, clip)

    def patches(example: Example) -> Tensor:
        return torch.from_numpy(dino.load(example.photo)[..., -LAYER_WIDTH:]).float()

    def tags(example: Example) -> list[int]:
        return [class_id for class_id in example.classes if class_id >= step.n_old]

    evidence = {class_id: Evidence() for class_id in range(step.n_old, len(step.classes))}
    for example, vectors in zip(step.examples, clip.patches(params.side)(photos), strict=True):
        features = patches(example)
        guesses = words.guesses(torch.from_numpy(vectors), tags(example), step.n_old, features.shape[:2])
        for class_id, guess in zip(tags(example), guesses, strict=True):
            evidence[class_id].add(features, guess)
    probes = {class_id: seen.probe() for class_id, seen in evidence.items() if seen.inside}

    def labels(example: Example) -> LabelMap:
        features = patches(example)
        scores = {class_id: probes[class_id](features) for class_id in tags(example)}
        return packed(label_map(scores, params.doubtful))

    return [labels(example) for example in step.examples]


_FOR_DEEPLAB = ("facebook/dinov2-small", 336)


@dataclass(frozen=True)
class Words:
    """A CLIP vector for each phrase of each class, and for each word for the background."""

    vectors: Tensor
    owners: Tensor

    @classmethod
    def of(cls, classes: Sequence[ClassInfo], clip: Clip) -> "Words":
        guidance = yaml.safe_load((files(__package__) / "guidance.yaml").read_bytes())
        pairs = [(owner, phrase) for owner, info in enumerate(classes) if owner for phrase in info.phrases]
        taken = {phrase.casefold() for _, phrase in pairs}  # a user's class may well be "tree" or "road"
        pairs += [(0, word) for word in guidance["background"] if word not in taken]
        texts = [template.format(phrase) for _, phrase in pairs for template in guidance["templates"]]
        vectors = torch.from_numpy(clip.texts(texts)).unflatten(0, (len(pairs), -1)).mean(1)
        return cls(F.normalize(vectors), torch.tensor([owner for owner, _ in pairs]))

    def guesses(self, patches: Tensor, tags: list[int], n_old: int, grid: Sequence[int]) -> list[Tensor]:
        """For each tag, the cells of `grid` that CLIP gives it. There is always at least one."""
        likeness = CLIP_SCALE * (patches.float() @ self.vectors.T).permute(2, 0, 1)
        likeness = F.interpolate(likeness[None], tuple(grid), mode="bilinear")[0]
        possible = (self.owners < n_old) | torch.isin(self.owners, torch.tensor(tags))
        found = []
        for tag in tags:
            own = self.owners == tag
            chance = (likeness[own].amax(0) - likeness[possible & ~own].amax(0)).sigmoid()
            found.append(chance >= chance.max() / 2)
        return found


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
    if not scores:
        return np.zeros((1, 1), np.int16)
    best, which = torch.stack(list(scores.values())).max(0)
    labels = torch.tensor(list(scores))[which]
    labels[best < doubtful[1]] = IGNORE
    labels[best < doubtful[0]] = 0
    return labels.numpy()
