"""DeepLab on a ResNet, in the two forms that the published methods use.

Family a is DeepLab-v3 at output stride 16, with trained batch norm and leaky ReLU.
Family b is DeepLab-v2 at output stride 8, with fixed batch-norm statistics and ReLU.
"""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.batch_norm import BatchNorm, FixedBatchNorm

WIDTH = 256
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def convolution_block(inputs: int, outputs: int, size: int, rate: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=rate * (size // 2), dilation=rate, bias=False),
        BatchNorm(outputs),
        nn.LeakyReLU(0.01, inplace=True),
    )


class ResNet(nn.Module):
    """From (B, 3, H, W) colours in [0, 1] to the last stage's features."""

    mean: Tensor
    std: Tensor

    def __init__(self, weights: str, family: str, pretrained: bool) -> None:
        import timm

        super().__init__()
        self.stages = timm.create_model(
            weights,
            pretrained=pretrained,
            num_classes=0,
            global_pool="",
            output_stride=16 if family == "a" else 8,
            norm_layer=BatchNorm if family == "a" else FixedBatchNorm,
            act_layer=partial(nn.LeakyReLU, 0.01) if family == "a" else nn.ReLU,
        )
        self.channels = self.stages.num_features
        self.register_buffer("mean", torch.tensor(MEAN).view(3, 1, 1), persistent=False)
        self.register_buffer("std", torch.tensor(STD).view(3, 1, 1), persistent=False)

    def forward(self, colours: Tensor) -> Tensor:
        return self.stages((colours - self.mean) / self.std)


class PyramidDecoder(nn.Module):
    """DeepLab-v3's: a 1x1 branch, three dilated ones and the image's mean, fused to WIDTH channels."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        shapes = [(1, 1), (3, 6), (3, 12), (3, 18)]
        self.branches = nn.ModuleList(convolution_block(channels, WIDTH, *shape) for shape in shapes)
        self.pooled = convolution_block(channels, WIDTH, 1)
        self.fuse = convolution_block(5 * WIDTH, WIDTH, 1)

    def forward(self, features: Tensor) -> Tensor:
        parts = [branch(features) for branch in self.branches]
        pooled = self.pooled(features.mean((2, 3), keepdim=True))
        return self.fuse(torch.cat([*parts, pooled.expand_as(parts[0])], 1))


class PyramidClassifier(nn.Module):
    """DeepLab-v2's: four dilated convolutions, summed straight to logits. A class is one row."""

    RATES = (6, 12, 18, 24)

    def __init__(self, channels: int, classes: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(0.01 * torch.randn(classes, len(self.RATES), channels, 3, 3))
        self.bias = nn.Parameter(torch.zeros(classes))

    def forward(self, features: Tensor) -> Tensor:
        logits = self.bias[:, None, None]
        for weight, rate in zip(self.weight.unbind(1), self.RATES, strict=True):
            logits = logits + F.conv2d(features, weight, padding=rate, dilation=rate)
        return logits
