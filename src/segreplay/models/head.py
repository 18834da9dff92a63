"""The small network that learns on DINOv2's cached features. It looks at one patch at a time."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.dino import CHANNELS
from segreplay.params.frozen import FrozenModel

CELLS = 2  # each patch predicts CELLS x CELLS logits: its features tell where in it an edge lies


class Layer(nn.Linear):
    """From (B, inputs, h, w) to (B, channels, h, w). It is fastest with the channels last in memory."""

    @property
    def channels(self) -> int:
        return self.out_features

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 2, 3, 1)).relu().permute(0, 3, 1, 2)


class Classifier(nn.Module):
    """From (B, width, h, w) to (B, classes, CELLS * h, CELLS * w). A class is one row."""

    def __init__(self, width: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.01 * torch.randn(classes, 1, width).repeat(1, CELLS**2, 1))
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, features: Tensor) -> Tensor:
        bias = self.bias.repeat_interleave(CELLS**2)
        logits = F.linear(features.permute(0, 2, 3, 1), self.weight.flatten(0, 1), bias)
        return F.pixel_shuffle(logits.permute(0, 3, 1, 2).contiguous(), CELLS)


def head_parts(model: FrozenModel, n_classes: int) -> tuple[nn.Module, nn.Module, nn.Module]:
    """The first layer plays the encoder for the methods that freeze or distil one."""
    return Layer(CHANNELS, model.width), Layer(model.width, model.width), Classifier(model.width, n_classes)
