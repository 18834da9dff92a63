"""The `guided` method: labels teach the new classes, and the previous model's outputs hold the rest."""

import numpy as np
import torch
from torch import Tensor

from segreplay.datasets.steps import IGNORE, StepData
from segreplay.training import losses
from segreplay.training.feed import Item, packed
from segreplay.training.lesson import Lesson
from segreplay.training.locating import located_labels
from segreplay.training.recipe import Pass, Recipe, cross_entropy

HEAD_START = 3.0  # by how much the background's logit leads a new class's at first
_BLANK = packed(np.zeros((1, 1), np.int16))  # with no labels, a crop could not be told from its padding


def first_recipe(lesson: Lesson) -> Recipe:
    """Step 0 on the frozen model."""
    frozen = lesson.train.frozen

    def loss(now: Pass) -> Tensor:
        return cross_entropy(now) + frozen.base_jaccard * losses.jaccard(now.logits, now.batch.labels)

    items = lesson.step_items()
    return Recipe(network=lesson.network(), step_items=items, loss=loss, dropout=frozen.base_dropout)


def guided_recipe(lesson: Lesson) -> Recipe:
    step, params = lesson.step, lesson.train.guided
    network, old_network, items = lesson.network(), lesson.old_network(), lesson.step_items()
    if step.supervision != "masks":
        maps = located_labels(lesson)
        items = [item._replace(labels=labels) for item, labels in zip(items, maps, strict=True)]
    with torch.no_grad():
        weight, bias = (network.classifier.get_parameter(name) for name in ("weight", "bias"))
        weight[step.n_old :], bias[step.n_old :] = weight[0], bias[0] - HEAD_START

    def loss(now: Pass) -> Tensor:
        labels, replayed = now.batch.labels, now.replayed[:, None, None]
        unlabelled = _unlabelled(labels, step) | (replayed & (labels != IGNORE))
        old_logits = now.through(old_network).logits
        return losses.guided(now.logits, old_logits, labels, unlabelled, params.leniency * replayed)

    return Recipe(
        network=network,
        step_items=items,
        replay_items=[Item(image.photo, _BLANK) for image in lesson.replay],
        loss=loss,
        replay_share=params.replay_share,
        # Weight decay would wear down the old classes, which only the previous model's outputs hold up.
        frozen=lesson.train.frozen.model_copy(update={"weight_decay": 0.0, "rate": params.rate}),
    )


def _unlabelled(labels: Tensor, step: StepData) -> Tensor:
    """Where the step's labels leave open which old class, if any, a pixel shows."""
    if step.protocol == "sequential_masked":
        return labels == IGNORE
    if step.protocol == "sequential" and step.supervision == "masks":
        return torch.zeros_like(labels, dtype=torch.bool)
    return labels == 0
