"""Batch normalisation over the whole batch, however it is split among processes."""

import torch
import torch.distributed as dist
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.distributed import world_size


class BatchNorm(nn.SyncBatchNorm):
    """PyTorch's synchronised layer, which on its own refuses CPU processes and a batch of one value."""

    running_mean: Tensor
    running_var: Tensor
    momentum: float

    def forward(self, input: Tensor) -> Tensor:
        if not self.training or input[:, 0].numel() * world_size() == 1:
            return F.batch_norm(
                input, self.running_mean, self.running_var, self.weight, self.bias, eps=self.eps
            )
        if world_size() == 1 or input.is_cuda:
            return super().forward(input)
        values = input.float()
        count = _Sum.apply(torch.tensor(float(values[:, 0].numel())))
        mean = _Sum.apply(values.sum((0, 2, 3))) / count
        centred = values - mean[:, None, None]
        variance = _Sum.apply(centred.square().sum((0, 2, 3))) / count
        with torch.no_grad():
            self.running_mean.lerp_(mean, self.momentum)
            self.running_var.lerp_(variance * count / (count - 1), self.momentum)
        scale = self.weight * (variance + self.eps).rsqrt()
        return (centred * scale[:, None, None] + self.bias[:, None, None]).to(input.dtype)


class FixedBatchNorm(BatchNorm):
    """Keeps its pretrained statistics while its scale and shift learn."""

    def train(self, mode: bool = True) -> FixedBatchNorm:
        return super().train(False)


class _Sum(torch.autograd.Function):
    """The sum over processes. Every process uses it, so its gradient is a sum over them too."""

    @staticmethod
    def forward(ctx: object, part: Tensor) -> Tensor:
        total = part.clone(memory_format=torch.contiguous_format)
        dist.all_reduce(total)
        return total

    @staticmethod
    def backward(ctx: object, *gradients: Tensor) -> Tensor:
        return _Sum.apply(gradients[0])
