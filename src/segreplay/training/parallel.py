"""Training on one batch that is split among torchrun's processes, as if one process held it all."""

from collections.abc import Sequence

import torch
import torch.distributed as dist
from torch import Tensor

from segreplay.distributed import world_size


def batch_mean(total: Tensor, count: Tensor | int, epsilon: float = 1e-12) -> Tensor:
    """This process's part of total / count over the whole batch; 0 where nothing is counted.

    Processes hold different numbers of labelled pixels, so the mean of their means would be wrong.
    """
    return total / (batch_sum(torch.as_tensor(count, device=total.device).float()) + epsilon)


def batch_sum(part: Tensor) -> Tensor:
    """The sum over the processes. Its gradient reaches this process's part alone."""
    total = part.detach().clone()
    if world_size() > 1:
        dist.all_reduce(total)
    return total + (part - part.detach())


def sum_gradients(parameters: Sequence[Tensor]) -> None:
    """Add up the processes' parts, in one message."""
    if world_size() == 1:
        return
    gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
    flat = torch.cat([gradient.flatten() for gradient in gradients])
    dist.all_reduce(flat)
    for gradient, summed in zip(gradients, flat.split([g.numel() for g in gradients]), strict=True):
        gradient.copy_(summed.view(gradient.shape))
