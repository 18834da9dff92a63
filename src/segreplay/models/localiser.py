"""WILSON's localiser: it learns from tags where the new classes are, and is dropped after its step."""

from torch import nn

from segreplay.models.deeplab import convolution_block


def localiser(channels: int, classes: int, width: int = 256) -> nn.Module:
    """From the encoder's (B, channels, H, W) output to (B, classes, H, W) logits."""
    return nn.Sequential(
        convolution_block(channels, width, 3),
        convolution_block(width, width, 3),
        nn.Conv2d(width, classes, 1),
    )
