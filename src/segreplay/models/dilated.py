"""Dilated 3x3 convolutions with a faster backward pass on a CPU.

The stock weight gradient multiplies the padding too, which at DeepLab's rates is most of its work.
"""

from itertools import product
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def dilated_convolution(features: Tensor, weight: Tensor, rate: int) -> Tensor:
    """`F.conv2d` with a 3x3 kernel, dilated and padded by `rate`."""
    if features.is_cuda or not (weight.requires_grad and torch.is_grad_enabled()):
        return F.conv2d(features, weight, padding=rate, dilation=rate)
    kind = torch.get_autocast_dtype("cpu") if torch.is_autocast_enabled("cpu") else weight.dtype
    return _Dilated.apply(features.to(kind), weight.to(kind), rate)


def speed_up_dilated(network: nn.Module) -> None:
    """Replace the network's dilated convolutions, keeping their weights and names."""
    for name, layer in list(network.named_modules()):
        if isinstance(layer, nn.Conv2d) and layer.dilation[0] > 1:
            network.set_submodule(name, DilatedLayer(layer))


class DilatedLayer(nn.Module):
    def __init__(self, layer: nn.Conv2d) -> None:
        super().__init__()
        self.weight, self.rate = layer.weight, layer.dilation[0]

    def forward(self, features: Tensor) -> Tensor:
        return dilated_convolution(features, self.weight, self.rate)


class _Dilated(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, features: Tensor, weight: Tensor, rate: int) -> Tensor:
        ctx.save_for_backward(features, weight)
        ctx.rate = rate
        return F.conv2d(features, weight, padding=rate, dilation=rate)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, Tensor, None]:
        features, weight = ctx.saved_tensors
        rate, (height, width) = ctx.rate, features.shape[2:]
        inputs, outputs = features.permute(0, 2, 3, 1), gradients[0].permute(0, 2, 3, 1)
        by_weight = torch.zeros_like(weight)
        for y, x in product((-1, 0, 1), repeat=2):
            read = inputs[:, _overlap(y * rate, height), _overlap(x * rate, width)]
            written = outputs[:, _overlap(-y * rate, height), _overlap(-x * rate, width)]
            by_weight[:, :, y + 1, x + 1] = written.flatten(0, 2).T @ read.flatten(0, 2)
        if not ctx.needs_input_grad[0]:
            return None, by_weight, None
        return F.conv_transpose2d(gradients[0], weight, padding=rate, dilation=rate), by_weight, None


def _overlap(shift: int, size: int) -> slice:
    """The positions that a tap at `shift` reads inside the map."""
    return slice(max(shift, 0), max(size + shift, 0))
