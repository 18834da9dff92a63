"""The recipes that learn from masks without replay: step 0, fine-tuning, ILT and MiB."""

import math
from functools import partial

import torch
from torch import Tensor

from segreplay.datasets.steps import IGNORE
from segreplay.models.network import Segmenter
from segreplay.params.method import IltOptions, MibOptions
from segreplay.params.model import DeepLabModel
from segreplay.training import losses
from segreplay.training.feed import Item
from segreplay.training.label_rules import void_as_background
from segreplay.training.lesson import Lesson
from segreplay.training.recipe import Pass, Recipe, cross_entropy


def mask_items(lesson: Lesson, keep_void: bool | None = None) -> list[Item]:
    """The step's items. DeepLab's family a learns the void border as background, unless told otherwise."""
    if keep_void is None:
        keep_void = not isinstance(lesson.model, DeepLabModel) or lesson.family == "b"
    items = lesson.step_items()
    if keep_void or lesson.step.protocol == "sequential_masked":
        return items
    return [item._replace(labels=partial(void_as_background, item.labels)) for item in items if item.labels]


def plain_recipe(lesson: Lesson) -> Recipe:
    """Step 0, and fine-tuning."""
    binary = lesson.previous is None and lesson.method.base_loss == "bce"
    loss = _binary_cross_entropy if binary else cross_entropy
    return Recipe(network=lesson.network(), step_items=mask_items(lesson), loss=loss)


def ilt_recipe(lesson: Lesson, options: IltOptions) -> Recipe:
    old_network, step = lesson.old_network(), lesson.step
    # The masked protocol labels no old pixel, so there the unlabelled ones stand for them.
    lowest = IGNORE if step.protocol == "sequential_masked" else 0

    def loss(now: Pass) -> Tensor:
        old, labels = now.through(old_network, same_encoder=options.freeze_encoder), now.batch.labels
        total = cross_entropy(now)
        if options.output_kd:
            not_new = (labels >= lowest) & (labels < step.n_old)
            total = total + options.output_kd * losses.output_kd(now.logits, old.logits, not_new)
        if options.renormalised_kd:
            total = total + options.renormalised_kd * losses.renormalised_kd(now.logits, old.logits)
        if options.feature_kd:
            total = total + options.feature_kd * losses.feature_kd(now.features, old.features)
        return total

    return Recipe(
        network=lesson.network(),
        step_items=mask_items(lesson),
        loss=loss,
        freeze_encoder=options.freeze_encoder,
    )


def mib_recipe(lesson: Lesson, options: MibOptions) -> Recipe:
    network, old_network, n_old = lesson.network(), lesson.old_network(), lesson.step.n_old
    split_background(network, n_old)

    def loss(now: Pass) -> Tensor:
        distilled = losses.unbiased_kd(now.logits, now.through(old_network).logits)
        return (
            losses.unbiased_cross_entropy(now.logits, now.batch.labels, n_old)
            + options.unbiased_kd * distilled
        )

    return Recipe(network=network, step_items=mask_items(lesson), loss=loss)


@torch.no_grad()
def split_background(network: Segmenter, n_old: int) -> None:
    """MiB's start: the background and the new classes share the old background's probability evenly."""
    weight, bias = (network.classifier.get_parameter(name) for name in ("weight", "bias"))
    bias[0] -= math.log(len(bias) - n_old + 1)
    weight[n_old:], bias[n_old:] = weight[0], bias[0]


def _binary_cross_entropy(now: Pass) -> Tensor:
    return losses.binary_cross_entropy(now.logits, now.batch.labels)
