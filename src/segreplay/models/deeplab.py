"""DeepLab on a ResNet, in the two forms that the published methods use.

Family a is DeepLab-v3 at output stride 16, with trained batch norm and leaky ReLU.
Family b is DeepLab-v2 at output stride 8, with fixed batch-norm statistics and ReLU.
"""

from functools import partial
from typing import cast

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn

from segreplay.errors import ModelError
from segreplay.models.batch_norm import BatchNorm, FixedBatchNorm
from segreplay.models.devices import device
from segreplay.models.dilated import dilated_convolution, speed_up_dilated
from segreplay.params.model import DeepLabModel

WIDTH = 256
MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)


def deeplab_parts(
    model: DeepLabModel, family: str, n_classes: int, pretrained: bool
) -> tuple[nn.Module, nn.Module, nn.Module]:
    """The encoder, the decoder and the classifier."""
    try:
        encoder = ResNet(model.backbone, family, pretrained)
    except (OSError, RuntimeError, TypeError) as error:
        raise ModelError(
            f"model.backbone: cannot load {model.backbone} ({error}). Name one of timm's ResNets, and "
            "check that Hugging Face can be reached."
        ) from error
    if family == "a":
        return encoder, PyramidDecoder(encoder.channels), nn.Conv2d(WIDTH, n_classes, 1)
    return encoder, nn.Identity(), PyramidClassifier(encoder.channels, n_classes)


def working_scale(model: DeepLabModel, family: str, width: int, height: int) -> float:
    """The scale at which DeepLab sees a whole photo, so that objects are as large as in its training.

    Family a brings the short side to the crop. Family b brings the long side to VOC's 500 pixels, or
    to less if its crop is under the published 321.
    """
    crop, short, long = model.crop_side(family), min(width, height), max(width, height)
    return crop / max(short, long / 4) if family == "a" else crop / 321 * 500 / long


def whole_photo(photo: Image.Image, model: DeepLabModel, family: str) -> Tensor:
    """(1, 3, H, W) colours in [0, 1], at the working scale."""
    scale = working_scale(model, family, *photo.size)
    size = (max(1, round(photo.width * scale)), max(1, round(photo.height * scale)))
    return colours_of(np.array(photo.resize(size, Image.Resampling.BILINEAR))[None])


def colours_of(pixels: np.ndarray) -> Tensor:
    """On the device, from (B, H, W, 3) bytes. The channels stay last, where convolutions are fastest."""
    return torch.from_numpy(pixels).to(device()).permute(0, 3, 1, 2) / 255


def convolution_block(inputs: int, outputs: int, size: int, rate: int = 1) -> nn.Module:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, size, padding=rate * (size // 2), dilation=rate, bias=False),
        BatchNorm(outputs),
        nn.LeakyReLU(0.01, inplace=True),
    ).to(memory_format=torch.channels_last)


class ResNet(nn.Module):
    """From (B, 3, H, W) colours in [0, 1] to the last stage's features."""

    channels: int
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
        speed_up_dilated(self.stages.to(memory_format=torch.channels_last))
        self.channels = cast(int, self.stages.num_features)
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
        speed_up_dilated(self)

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
            logits = logits + dilated_convolution(features, weight, rate)
        return logits
