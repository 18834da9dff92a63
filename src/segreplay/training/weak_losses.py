"""WILSON's losses, which learn from tags. All work at the encoder's resolution.

located: (B, C, H, W) logits of the localiser. maps: their softmax, without gradient.
tags: (B, C) float, 1 for the background and for each class that the image is known to hold.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from segreplay.datasets.steps import IGNORE
from segreplay.training.losses import mean
from segreplay.training.parallel import batch_mean


def image_scores(located: Tensor) -> Tensor:
    """(B, C) logits for the whole image: normalised weighted pooling, plus a penalty on tiny maps."""
    located = located.flatten(2)
    maps = located.softmax(1)
    area = maps.mean(2)
    return (maps * located).sum(2) / (1 + maps.sum(2)) + (1 - area) ** 3 * (0.01 + area).log()


def classification_loss(located: Tensor, tags: Tensor, n_old: int) -> Tensor:
    """CLS. Mean over images and new classes: an old class may be in an image without a tag."""
    return mean(_bce(image_scores(located)[:, n_old:], tags[:, n_old:]))


def localisation_prior(located: Tensor, old_logits: Tensor) -> Tensor:
    """LOC: the localiser follows the previous model. Mean over pixels and old channels."""
    return mean(_bce(located[:, : old_logits.shape[1]], old_logits.sigmoid()))


def segmentation_target(
    maps: Tensor, tags: Tensor, old_logits: Tensor, alpha: float
) -> tuple[Tensor, Tensor]:
    """A (B, C, H, W) target for each class's sigmoid, and (B,) whether it holds just the tagged new ones."""
    n_old = old_logits.shape[1]
    tagged = maps * tags[:, :, None, None]
    smoothed = alpha * (tagged == tagged.amax(1, keepdim=True)) + (1 - alpha) * tagged
    old = old_logits.sigmoid()
    target = torch.cat([old[:, :1].minimum(smoothed[:, :1]), old[:, 1:], smoothed[:, n_old:]], 1)
    found = smoothed[:, n_old:].sum((2, 3)) > 0
    return target, (found == tags[:, n_old:].bool()).all(1)


def segmentation_loss(logits: Tensor, target: Tensor, gate: Tensor) -> Tensor:
    """SEG. Sum over classes, mean over pixels, mean over the images that the gate lets through."""
    per_image = _bce(logits, target).sum(1).mean((1, 2))
    return batch_mean((per_image * gate).sum(), gate.sum(), epsilon=1e-5)


def confident_labels(refined: Tensor, tags: Tensor) -> Tensor:
    """(B, H, W): the one tagged class that is near its peak at a pixel; IGNORE if none or several are."""
    tagged = refined * tags[:, :, None, None]
    peak = tagged.amax((2, 3), keepdim=True)
    threshold = torch.cat([0.7 * peak[:, :1], 0.6 * peak[:, 1:]], 1).clamp_min(0.2)
    passed = tagged > threshold
    return torch.where(passed.sum(1) == 1, passed.max(1).indices, IGNORE)


def self_supervised_loss(located: Tensor, labels: Tensor, tags: Tensor) -> Tensor:
    """SSS: class-balanced cross-entropy over all pixels; 0 for an image where a tagged class got none."""
    classes = torch.arange(located.shape[1], device=labels.device)
    members = labels[:, None] == classes[:, None, None]
    sizes = members.sum((2, 3))
    labelled = sizes.sum(1, keepdim=True)
    complete = ((sizes > 0) == tags.bool()).all(1, keepdim=True)
    weights = complete * (labelled - sizes) / (1 + labelled)
    return mean(-(weights[:, :, None, None] * members * located.log_softmax(1)).sum(1))


def _bce(logits: Tensor, target: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, target, reduction="none")
