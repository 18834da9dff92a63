"""Pixel-adaptive mask refinement: class maps spread among nearby pixels of like colour."""

from functools import lru_cache

import torch
import torch.nn.functional as F
from torch import Tensor

DILATIONS = (1, 2, 4, 8, 12)


def dilations_for(side: int) -> tuple[int, ...]:
    """The published ones are for a 32 x 32 map. On a smaller one they shrink, to reach as far in a photo."""
    return tuple(max(1, round(step * min(1, side / 32))) for step in DILATIONS)


@torch.no_grad()
def pamr(colours: Tensor, maps: Tensor, dilations: tuple[int, ...] = DILATIONS, rounds: int = 10) -> Tensor:
    """Refine (B, C, H, W) maps, guided by (B, 3, H, W) colours in [0, 1]."""
    batch, classes, height, width = maps.shape
    neighbours = _neighbours(height, width, dilations).to(maps.device)
    weights = _affinities(colours.flatten(2), neighbours, len(dilations)).flatten(0, 1)
    starts = torch.arange(batch, device=maps.device) * height * width
    rows = (neighbours + starts[:, None, None]).flatten(0, 1)
    # A weighted embedding bag is a sparse product: it never lays out the 40 shifted copies of each map.
    values = maps.permute(0, 2, 3, 1).reshape(-1, classes).contiguous()
    for _ in range(rounds):
        values = F.embedding_bag(rows, values, mode="sum", per_sample_weights=weights)
    return values.view(batch, height, width, classes).permute(0, 3, 1, 2)


@lru_cache(maxsize=16)
def _neighbours(height: int, width: int, dilations: tuple[int, ...]) -> Tensor:
    """(H * W, 8 per dilation) flat positions; clamping them repeats the border."""
    ring = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1) if dy or dx]
    dy, dx = torch.tensor([(y * step, x * step) for step in dilations for y, x in ring]).T
    y = (torch.arange(height)[:, None, None] + dy).clamp(0, height - 1)
    x = (torch.arange(width)[None, :, None] + dx).clamp(0, width - 1)
    return (y * width + x).flatten(0, 1)


def _affinities(colours: Tensor, neighbours: Tensor, windows: int) -> Tensor:
    """(B, H * W, neighbours), summing to 1 for each pixel."""
    around = colours.index_select(2, neighbours.flatten()).unflatten(2, tuple(neighbours.shape))
    gaps = around - colours[..., None]
    # The spread is over every 3x3 window, so it counts the centre, whose gap is 0, once per window.
    count = neighbours.shape[1] + windows
    variance = (gaps.square().sum(3) - gaps.sum(3).square() / count) / (count - 1)
    scale = 1e-8 + 0.1 * variance.clamp_min(0).sqrt()
    return (gaps.abs() / -scale[..., None]).mean(1).softmax(2)
