"""CLIP ViT-B/32 with OpenAI's weights: open_clip's `ViT-B-32-quickgelu`."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.metadata import distribution
from runpy import run_path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.devices import compute_type, device
from segreplay.models.vit import Block, Linear, Norm, PatchEmbedding, hub_weights, scale_queries

WEIGHTS = ("timm/vit_base_patch32_clip_224.openai", "open_clip_model.safetensors")
MEAN, STD = (0.48145466, 0.4578275, 0.40821073), (0.26862954, 0.26130258, 0.27577711)
_GATE = 1.702  # QuickGELU is silu(1.702 x) / 1.702, and both factors fold into the weights
_EPS = 1e-5


class ImageTower(nn.Module):
    """Takes (B, H, W, 3) colours from 0 to 255."""

    projection: Tensor

    def __init__(self) -> None:
        super().__init__()
        weights = hub_weights(*WEIGHTS, prefix="visual.")
        kernel = weights["conv1.weight"]
        self.embed = PatchEmbedding(
            (kernel, torch.zeros(len(kernel))),
            weights["class_embedding"],
            weights["positional_embedding"],
            (MEAN, STD),
        )
        self.first, self.last = Norm(weights, "ln_pre", _EPS), Norm(weights, "ln_post", _EPS)
        self.blocks = nn.Sequential(*(_block(weights, number, causal=False) for number in range(11)))
        self.last_block = _block(weights, 11, causal=False)
        self.register_buffer("projection", weights["proj"].clone())

    def forward(self, colours: Tensor) -> Tensor:
        """(B, 512) unit vectors."""
        return self._project(self.last_block(self._trunk(colours), keep=slice(1))[:, 0])

    def dense(self, colours: Tensor) -> Tensor:
        """(B, patches, 512) unit vectors: the last block's values, which unlike its output stay local."""
        last = self.last_block
        _, _, values = last.heads(self._trunk(colours))
        return self._project(last.project(values.transpose(1, 2).flatten(2))[:, 1:])

    def _trunk(self, colours: Tensor) -> Tensor:
        return self.blocks(self.first(self.embed(colours)))

    def _project(self, tokens: Tensor) -> Tensor:
        return _unit(self.last(tokens), self.projection)


class TextTower(nn.Module):
    words: Tensor
    positions: Tensor
    projection: Tensor

    def __init__(self) -> None:
        super().__init__()
        weights = hub_weights(*WEIGHTS)
        self.blocks = nn.Sequential(*(_block(weights, n, causal=True) for n in range(12)))
        self.last = Norm(weights, "ln_final", _EPS)
        self.register_buffer("words", weights["token_embedding.weight"])
        self.register_buffer("positions", weights["positional_embedding"])
        self.register_buffer("projection", weights["text_projection"])

    def forward(self, tokens: Tensor) -> Tensor:
        """(B, 512) unit vectors of (B, length) token ids. Each row ends with the end mark, unpadded."""
        embedded = self.words[tokens] + self.positions[: tokens.shape[1]]
        return _unit(self.last(self.blocks(embedded)[:, -1]), self.projection)


@cache
def image_tower() -> ImageTower:
    return ImageTower().to(device(), compute_type())


@cache
def text_tower() -> TextTower:
    return TextTower().to(device(), compute_type())


def tokenise(texts: Sequence[str]) -> list[Tensor]:
    """Each text's token ids, cut to CLIP's 77."""
    return [row[: row.argmax() + 1] for row in _tokeniser()(list(texts))]


@cache
def _tokeniser() -> Callable[[list[str]], Tensor]:
    """open_clip's, from its one file: importing the package brings in timm, which takes seconds."""
    path = distribution("open_clip_torch").locate_file("open_clip/tokenizer.py")
    return run_path(str(path))["SimpleTokenizer"]()


def _unit(tokens: Tensor, projection: Tensor) -> Tensor:
    # Double precision keeps the result independent of how the rows were batched.
    return F.normalize(tokens.double() @ projection.double(), dim=-1).float()


def _block(weights: dict[str, Tensor], number: int, causal: bool) -> Block:
    name = f"transformer.resblocks.{number}"

    def pair(layer: str) -> tuple[Tensor, Tensor]:
        return weights[f"{name}.{layer}weight"], weights[f"{name}.{layer}bias"]

    expand, reduce = pair("mlp.c_fc."), pair("mlp.c_proj.")
    layers = (
        Linear(*map(scale_queries, pair("attn.in_proj_"))),
        Linear(*pair("attn.out_proj.")),
        Linear(expand[0] * _GATE, expand[1] * _GATE),
        Linear(reduce[0] / _GATE, reduce[1]),
    )
    norms = Norm(weights, f"{name}.ln_1", _EPS), Norm(weights, f"{name}.ln_2", _EPS)
    return Block(norms, layers, partial(F.silu, inplace=True), causal)
