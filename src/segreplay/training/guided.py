"""The `guided` method: labels teach the new classes, and the previous model's outputs hold the rest."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from segreplay.datasets.steps import IGNORE, StepData
from segreplay.images import Photo
from segreplay.models.clip import Clip
from segreplay.training import losses
from segreplay.training.feed import Item, packed
from segreplay.training.lesson import Lesson
from segreplay.training.locating import located_labels
from segreplay.training.recipe import Pass, Recipe, cross_entropy
from segreplay.training.words import Words

HEAD_START = 3.0  # by how much the background's logit leads a new class's at first
SUSPICION = 2.0  # in CLIP's logits
_BLANK = packed(np.zeros((1, 1), np.int16))  # with no labels, a crop could not be told from its padding


def first_recipe(lesson: Lesson) -> Recipe:
    """Step 0 on the frozen model."""
    frozen = lesson.train.frozen

    def loss(now: Pass) -> Tensor:
        return cross_entropy(now) + frozen.base_jaccard * losses.jaccard(now.logits, now.batch.labels)

    items = lesson.step_items()
    return Recipe(network=lesson.network(), step_items=items, loss=loss, dropout=frozen.dropout)


def guided_recipe(lesson: Lesson) -> Recipe:
    step, frozen = lesson.step, lesson.train.frozen
    network, old_network, items = lesson.network(), lesson.old_network(), lesson.step_items()
    words = Words(step.classes, Clip(lesson.store))
    if step.supervision != "masks":
        maps = located_labels(lesson, words)
        items = [item._replace(labels=labels) for item, labels in zip(items, maps, strict=True)]
    with torch.no_grad():
        weight, bias = (network.classifier.get_parameter(name) for name in ("weight", "bias"))
        weight[step.n_old :], bias[step.n_old :] = weight[0], bias[0] - HEAD_START
    lenient, strict = leniencies(lesson, words), torch.zeros(step.n_old)

    def loss(now: Pass) -> Tensor:
        labels = now.batch.labels
        unlabelled = torch.where(now.replayed[:, None, None], labels == 0, _unlabelled(labels, step))
        leniency = torch.stack([lenient.get(item.photo, strict) for item in now.items]).to(labels.device)
        return losses.guided(now.logits, now.through(old_network).logits, labels, unlabelled, leniency)

    old, new = (count ** (1 / 3) for count in (step.n_old - 1, len(step.classes) - step.n_old))
    return Recipe(
        network=network,
        step_items=items,
        replay_items=[Item(image.photo, _BLANK) for image in lesson.replay],
        loss=loss,
        replay_share=old / (old + new),
        dropout=frozen.dropout,
        # Weight decay would wear down the old classes, which only the previous model's outputs hold up.
        frozen=frozen.model_copy(update={"weight_decay": 0.0}),
    )


def leniencies(lesson: Lesson, words: Words) -> dict[Photo, Tensor]:
    """For each replay photo and old channel, how far a new class there counts as a right answer.

    The background of any photo may hold one: the person on the bicycle. A photo that CLIP finds about
    as like a new class as its own may be all of that class: the sheep that came with the cows.
    """
    n_old, photos = lesson.step.n_old, [image.photo for image in lesson.replay]
    likeness = words.photos(Clip(lesson.store).images(photos))
    own = likeness[[image.class_id for image in lesson.replay], torch.arange(len(photos))]
    suspect = likeness[n_old:].amax(0) > own - SUSPICION
    usual = F.pad(torch.tensor([lesson.train.guided.leniency]), (0, n_old - 1))
    return dict(zip(photos, torch.where(suspect[:, None], 1.0, usual), strict=True))


def _unlabelled(labels: Tensor, step: StepData) -> Tensor:
    """Where the step's labels leave open which old class, if any, a pixel shows."""
    if step.protocol == "sequential_masked":
        return labels == IGNORE
    if step.protocol == "sequential" and step.supervision == "masks":
        return torch.zeros_like(labels, dtype=torch.bool)
    return labels == 0
