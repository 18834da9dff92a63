"""DINOv2, as transformers' Dinov2Model computes it."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.devices import device, precision
from segreplay.models.vit import Block, Linear, Norm, PatchEmbedding, hub_weights, scale_queries

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_EPS = 1e-6


class DinoNetwork(nn.Module):
    def __init__(self, repository: str, arithmetic: str) -> None:
        super().__init__()
        weights = hub_weights(repository, "model.safetensors")
        kernel = "embeddings.patch_embeddings.projection"
        self.embed = PatchEmbedding(
            (weights[f"{kernel}.weight"], weights[f"{kernel}.bias"]),
            weights["embeddings.cls_token"][0, 0],
            weights["embeddings.position_embeddings"][0],
            (MEAN, STD),
            arithmetic,
        )
        self.blocks = nn.ModuleList(_block(weights, number, arithmetic) for number in range(12))
        self.norm = Norm(weights, "layernorm", _EPS)

    def forward(self, colours: Tensor, layers: tuple[int, ...]) -> list[Tensor]:
        tokens, kept = self.embed(colours), []
        for number, block in enumerate(self.blocks, 1):
            tokens = block(tokens)
            if number in layers:
                kept.append(self.norm(tokens))
        return kept


@cache
def dino_network(repository: str) -> DinoNetwork:
    return DinoNetwork(repository, precision()).to(device())


def _block(weights: dict[str, Tensor], number: int, arithmetic: str) -> Block:
    name = f"encoder.layer.{number}"

    def pair(layer: str) -> tuple[Tensor, Tensor]:
        return weights[f"{name}.{layer}.weight"], weights[f"{name}.{layer}.bias"]

    def scaled(layer: str, gain: str) -> Linear:
        (weight, bias), factor = pair(layer), weights[f"{name}.{gain}.lambda1"]
        return Linear(weight * factor[:, None], bias * factor, arithmetic)

    stacked = zip(*(pair(f"attention.attention.{part}") for part in ("query", "key", "value")), strict=True)
    weight, bias = (scale_queries(torch.cat(parts)) for parts in stacked)
    layers = (
        Linear(weight, bias, arithmetic),
        scaled("attention.output.dense", "layer_scale1"),
        Linear(*pair("mlp.fc1"), arithmetic),
        scaled("mlp.fc2", "layer_scale2"),
    )
    return Block((Norm(weights, f"{name}.norm1", _EPS), Norm(weights, f"{name}.norm2", _EPS)), layers, F.gelu)
