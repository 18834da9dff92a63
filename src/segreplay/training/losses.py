"""The losses that learn from masks, and those that distil the previous model. Each is a scalar.

logits: (B, C, H, W) of the current model. old_logits: (B, n_old, H, W) of the previous one, whose
channels are the background and the old classes. labels: (B, H, W) int64, a channel or IGNORE.
"""

import torch
import torch.nn.functional as F
from torch import Tensor

from segreplay.datasets.steps import IGNORE
from segreplay.training.parallel import batch_mean, batch_sum


def mean(values: Tensor, where: Tensor | None = None) -> Tensor:
    """The mean over the batch, of the values in `where` if it is given."""
    if where is None:
        return batch_mean(values.sum(), values.numel())
    return batch_mean((values * where).sum(), where.sum())


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Mean over labelled pixels."""
    total = F.cross_entropy(logits, labels, ignore_index=IGNORE, reduction="sum")
    return batch_mean(total, (labels != IGNORE).sum())


def binary_cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    """Mean over labelled pixels of the sum over classes, each class against the rest."""
    return mean(F.softplus(logits).sum(1) - _of_label(logits, labels), labels != IGNORE)


def output_kd(logits: Tensor, old_logits: Tensor, where: Tensor | None = None) -> Tensor:
    """ILT's output distillation, with the softmax over all classes. Mean over the pixels in `where`."""
    log_p = logits.log_softmax(1)[:, : old_logits.shape[1]]
    return mean(-(old_logits.softmax(1) * log_p).sum(1), where)


def renormalised_kd(logits: Tensor, old_logits: Tensor) -> Tensor:
    """Output distillation with the softmax over the old channels alone. Mean over them and all pixels."""
    log_p = logits[:, : old_logits.shape[1]].log_softmax(1)
    return mean(-old_logits.softmax(1) * log_p)


def feature_kd(features: Tensor, old_features: Tensor) -> Tensor:
    """Squared difference of two encoders' outputs. Mean over every element."""
    return mean((features.float() - old_features.float()).square())


def unbiased_cross_entropy(logits: Tensor, labels: Tensor, n_old: int) -> Tensor:
    """MiB's: a background label also accepts any old class. Mean over labelled pixels.

    An old class's own label, which only the sequential protocol gives, accepts that class alone.
    """
    accepted = torch.where(labels == 0, logits[:, :n_old].logsumexp(1), _of_label(logits, labels))
    return mean(logits.logsumexp(1) - accepted, labels != IGNORE)


def unbiased_kd(logits: Tensor, old_logits: Tensor) -> Tensor:
    """MiB's: the old background also accepts any new class. Mean over old channels and all pixels."""
    n_old = old_logits.shape[1]
    log_p = logits.log_softmax(1)
    background = torch.cat([log_p[:, :1], log_p[:, n_old:]], 1).logsumexp(1, keepdim=True)
    return mean(-old_logits.softmax(1) * torch.cat([background, log_p[:, 1:n_old]], 1))


def jaccard(logits: Tensor, labels: Tensor) -> Tensor:
    """One minus the soft IoU over the batch, averaged over the classes that it holds."""
    classes = torch.arange(logits.shape[1], device=labels.device)[:, None, None]
    truth, chances = labels[:, None] == classes, logits.softmax(1) * (labels != IGNORE)[:, None]
    sums = torch.stack([maps.sum((0, 2, 3)) for maps in (chances * truth, chances, truth)])
    common, predicted, true = batch_sum(sums)
    missed = 1 - common / (predicted + true - common).clamp_min(1e-6)
    return (missed * (true > 0)).sum() / (true > 0).sum().clamp_min(1)


def guided(
    logits: Tensor, old_logits: Tensor, labels: Tensor, unlabelled: Tensor, leniency: Tensor
) -> Tensor:
    """Cross-entropy against the labels and, on `unlabelled` pixels, against the previous model.

    There a new class counts as part of a right answer, by the (B, n_old) `leniency` of the photo and the
    old channel. Mean over the pixels that have either target.
    """
    n_old, chances, old = old_logits.shape[1], logits.softmax(1), old_logits.softmax(1)
    excused = leniency[:, :, None, None] * old * chances[:, n_old:].sum(1, keepdim=True)
    distilled = -(old * (chances[:, :n_old] + excused + 1e-12).log()).sum(1)
    taught = logits.logsumexp(1) - _of_label(logits, labels)
    return mean(torch.where(unlabelled, distilled, taught), unlabelled | (labels != IGNORE))


def _of_label(logits: Tensor, labels: Tensor) -> Tensor:
    return logits.gather(1, labels.clamp_min(0).unsqueeze(1)).squeeze(1)
