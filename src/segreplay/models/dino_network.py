"""DINOv2, as transformers' Dinov2Model computes it."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.devices import compute_type, device
from segreplay.models.dino import LAYERS, PATCH
from segreplay.models.vit import Block, Linear, Norm, PatchEmbedding, hub_weights, scale_queries

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_EPS = 1e-6


class DinoNetwork(nn.Module):
    def __init__(self, repository: str) -> None:
        super().__init__()
        weights = hub_weights(repository, "model.safetensors")
        kernel = "embeddings.patch_embeddings.projection"
        self.embed = PatchEmbedding(
            (weights[f"{kernel}.weight"], weights[f"{kernel}.bias"]),
            weights["embeddings.cls_token"][0, 0],
            weights["embeddings.position_embeddings"][0],
            (MEAN, STD),
        )
        self.blocks = nn.ModuleList(_block(weights, number) for number in range(12))
        self.norm = Norm(weights, "layernorm", _EPS)

    def forward(self, colours: Tensor) -> Tensor:
        """From (B, H, W, 3) colours between 0 and 255 to (B, rows, columns, D): the LAYERS, side by side."""
        tokens, kept = self.embed(colours), []
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number in LAYERS:
                kept.append(self.norm(tokens[:, 1:]))
        return torch.cat(kept, -1).unflatten(1, (colours.shape[1] // PATCH, colours.shape[2] // PATCH))


@cache
def dino_network(repository: str) -> DinoNetwork:
    return DinoNetwork(repository).to(device(), compute_type())


def _block(weights: dict[str, Tensor], number: int) -> Block:
    name = f"encoder.layer.{number}"

    def pair(layer: str) -> tuple[Tensor, Tensor]:
        return weights[f"{name}.{layer}.weight"], weights[f"{name}.{layer}.bias"]

    def scaled(layer: str, gain: str) -> Linear:
        (weight, bias), factor = pair(layer), weights[f"{name}.{gain}.lambda1"]
        return Linear(weight * factor[:, None], bias * factor)

    stacked = zip(*(pair(f"attention.attention.{part}") for part in ("query", "key", "value")), strict=True)
    weight, bias = (scale_queries(torch.cat(parts)) for parts in stacked)
    layers = (
        Linear(weight, bias),
        scaled("attention.output.dense", "layer_scale1"),
        Linear(*pair("mlp.fc1")),
        scaled("mlp.fc2", "layer_scale2"),
    )
    return Block((Norm(weights, f"{name}.norm1", _EPS), Norm(weights, f"{name}.norm2", _EPS)), layers, F.gelu)
