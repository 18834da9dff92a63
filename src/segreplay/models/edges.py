"""Moving the edges of coarse logits to those of the photo, by diffusion among pixels of like colour."""

import torch
import torch.nn.functional as F
from torch import Tensor

CELLS = 5  # along each side of a patch
ROUNDS = 6
COLOUR_SCALE = 0.05  # a neighbour whose colour differs by this much, in sum, counts 1/e as much
_REACH = 5
_HALF = ((0, 1), (1, 0), (0, 5), (5, 0), (2, 2), (2, -2))
_NEIGHBOURS = (*_HALF, *((-down, -across) for down, across in _HALF))


def follow_edges(logits: Tensor, colours: Tensor) -> Tensor:
    """From (1, C, h, w) logits and (1, 3, H, W) colours in [0, 1] to (1, C, H, W) logits."""
    distances = torch.cat([(near - colours).abs().sum(1, keepdim=True) for near in _around(colours)], 1)
    first, *weights = (distances / -COLOUR_SCALE).softmax(1).split(1, 1)
    chances = F.interpolate(logits, colours.shape[2:], mode="bilinear").softmax(1)
    for _ in range(ROUNDS):
        nearest, *others = _around(chances)
        chances = first * nearest
        for weight, near in zip(weights, others, strict=True):
            chances.addcmul_(weight, near)
    return (chances + 1e-6).log()


def _around(maps: Tensor) -> list[Tensor]:
    """The maps as seen from each neighbour."""
    padded, (height, width) = F.pad(maps, [_REACH] * 4, mode="replicate"), maps.shape[2:]
    return [
        padded.narrow(2, _REACH + down, height).narrow(3, _REACH + across, width)
        for down, across in _NEIGHBOURS
    ]
