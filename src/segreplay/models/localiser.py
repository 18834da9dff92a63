"""WILSON's localiser: it learns from tags where the new classes are, and is dropped after its step."""

from torch import nn

from segreplay.models.deeplab import WIDTH, convolution_block


def localiser(channels: int, classes: int, size: int) -> nn.Module:
    """From the encoder's (B, channels, H, W) output to (B, classes, H, W) logits, by size x size kernels."""
    return nn.Sequential(
        convolution_block(channels, WIDTH, size),
        convolution_block(WIDTH, WIDTH, size),
        nn.Conv2d(WIDTH, classes, 1),
    )
