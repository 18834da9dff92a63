"""WILSON, which learns from tags through a localiser. With replay it is LfW, and the thesis's method."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.devices import autocast
from segreplay.models.localiser import localiser
from segreplay.params.method import WilsonOptions
from segreplay.params.model import DeepLabModel
from segreplay.progress import say
from segreplay.training import losses, weak_losses
from segreplay.training.feed import Item
from segreplay.training.labelling import predicted_labels
from segreplay.training.lesson import Lesson
from segreplay.training.pamr import dilations_for, pamr
from segreplay.training.recipe import Pass, Recipe


def wilson_recipe(lesson: Lesson, options: WilsonOptions) -> Recipe:
    step, network, old_network = lesson.step, lesson.network(), lesson.old_network()
    if len(step.classes) - step.n_old == 1 and not lesson.replay:
        say(
            f"note: every image of this step has its one tag, so without replay {lesson.method.name} has no "
            "negatives and marks too much as that class. lfw and thesis take them from replay."
        )
    # The frozen model's patches already see the whole photo, and a batch holds a sample of them.
    size = 3 if isinstance(lesson.model, DeepLabModel) else 1
    locate = localiser(network.channels, len(step.classes), size)
    photos = [image.photo for image in lesson.replay]
    replay_items = list(map(Item, photos, predicted_labels(old_network, photos, lesson), strict=True))

    def loss(now: Pass) -> Tensor:
        tags = image_tags(now, len(step.classes), step.n_old)
        return wilson_loss(now, now.through(old_network), locate, tags, options)

    return Recipe(
        network=network,
        step_items=lesson.step_items(),
        replay_items=replay_items,
        loss=loss,
        modules=[locate],
        warm_up=options.warm_up,
        needs_colours=True,
    )


def image_tags(now: Pass, n_classes: int, n_old: int) -> Tensor:
    """(B, classes): the background, a step image's new classes, and the old classes in a replay crop."""
    given = torch.zeros(len(now.items), n_classes)
    pairs = [(row, tag) for row, item in enumerate(now.items) for tag in item.tags if tag >= n_old]
    given[[row for row, _ in pairs], [tag for _, tag in pairs]] = 1
    given[:, 0] = 1
    labels = now.batch.labels.flatten(1).clamp_min(0) * now.replayed[:, None]
    return given.to(labels.device).scatter(1, labels, 1.0)


def wilson_loss(now: Pass, old: Pass, locate: nn.Module, tags: Tensor, options: WilsonOptions) -> Tensor:
    """CLS + LOC + KDE, and after the warm-up SEG + SSS too."""
    warming_up, grid = now.done < options.warm_up, (now.features.shape[2], now.features.shape[3])
    with autocast():
        if not warming_up:
            with torch.no_grad():
                maps = locate.eval()(now.features).float().softmax(1)
        located = locate.train()(now.features).float()
    old_logits = old.coarse_logits
    total = (
        weak_losses.classification_loss(located, tags, old_logits.shape[1])
        + weak_losses.localisation_prior(located, old_logits)
        + losses.feature_kd(now.features, old.features)
    )
    if warming_up:
        return total
    target, gate = weak_losses.segmentation_target(maps, tags, old_logits, options.alpha)
    colours = F.interpolate(now.batch.colours.float(), grid, mode="bilinear", align_corners=True)
    labels = weak_losses.confident_labels(pamr(colours, maps, dilations_for(max(grid))), tags)
    return (
        total
        + weak_losses.segmentation_loss(now.coarse_logits, target, gate)
        + weak_losses.self_supervised_loss(located, labels, tags)
    )
