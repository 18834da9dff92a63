"""The transformer block that CLIP and DINOv2 share, for inference only.

It reads the published weight files directly. The tests hold it to open_clip's and transformers' outputs.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors.torch import load_file
from torch import Tensor, nn

from segreplay.errors import ModelError

HEAD_WIDTH = 64


def hub_weights(repository: str, file: str, prefix: str = "") -> dict[str, Tensor]:
    """The tensors of a file on the Hugging Face hub. Only the first use needs the network."""
    try:
        cached = try_to_load_from_cache(repository, file)
        path = cached if isinstance(cached, str) else hf_hub_download(repository, file)
    except Exception as error:
        raise ModelError(
            f"{repository}: cannot be downloaded ({error}). The first run needs to reach the Hugging "
            "Face hub; or copy its cache here and point HF_HOME at it."
        ) from error
    tensors = load_file(path).items()
    return {name.removeprefix(prefix): tensor.float() for name, tensor in tensors if name.startswith(prefix)}


class Linear(nn.Module):
    weight: Tensor
    bias: Tensor

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.register_buffer("weight", weight)
        self.register_buffer("bias", bias)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight, self.bias)


class Norm(Linear):
    def __init__(self, weights: dict[str, Tensor], name: str, eps: float) -> None:
        super().__init__(weights[f"{name}.weight"], weights[f"{name}.bias"])
        self.eps = eps

    def forward(self, x: Tensor) -> Tensor:
        return F.layer_norm(x, self.weight.shape, self.weight, self.bias, self.eps)


class Block(nn.Module):
    """Attention, then an MLP, on (B, N, D) tokens. The queries' weights already hold the 1/sqrt(64)."""

    def __init__(
        self,
        norms: tuple[Norm, Norm],
        layers: tuple[Linear, Linear, Linear, Linear],
        activation: Callable[[Tensor], Tensor],
        causal: bool = False,
    ) -> None:
        super().__init__()
        self.norm1, self.norm2 = norms
        self.qkv, self.project, self.expand, self.reduce = layers
        self.activation = activation
        self.causal = causal

    def forward(self, x: Tensor, keep: slice = slice(None)) -> Tensor:
        """The new values of the tokens in `keep`."""
        q, k, v = self.heads(x)
        x = x[:, keep] + self.project(attend(q[:, :, keep], k, v, self.causal).transpose(1, 2).flatten(2))
        return x + self.reduce(self.activation(self.expand(self.norm2(x))))

    def heads(self, x: Tensor) -> tuple[Tensor, ...]:
        """Queries, keys and values, each (B, heads, N, 64)."""
        return self.qkv(self.norm1(x)).unflatten(-1, (3, -1, HEAD_WIDTH)).permute(2, 0, 3, 1, 4).unbind()


def attend(q: Tensor, k: Tensor, v: Tensor, causal: bool) -> Tensor:
    if causal or q.is_cuda or q.dtype == torch.float32:
        return F.scaled_dot_product_attention(q, k, v, is_causal=causal, scale=1.0)
    # The fused CPU kernel gains nothing from bfloat16, and plain products do, as long as
    # the scores stay in the core's cache: hence one head at a time for long sequences.
    if q.shape[2] < 256:
        return (q @ k.mT).softmax(-1) @ v
    heads = zip(q.flatten(0, 1), k.flatten(0, 1), v.flatten(0, 1), strict=True)
    return torch.stack([(a @ b.T).softmax(-1) @ c for a, b, c in heads]).unflatten(0, q.shape[:2])


def scale_queries(qkv: Tensor) -> Tensor:
    """Fold attention's 1/sqrt(64) into the first third of a stacked weight or bias."""
    q, kv = qkv.tensor_split([len(qkv) // 3])
    return torch.cat([q * HEAD_WIDTH**-0.5, kv])


class PatchEmbedding(nn.Module):
    """From (B, H, W, 3) colours between 0 and 255 to (B, 1 + patches, D) tokens, the class token first."""

    start: Tensor
    positions: Tensor

    def __init__(
        self,
        convolution: tuple[Tensor, Tensor],
        class_token: Tensor,
        positions: Tensor,
        normalisation: tuple[tuple[float, ...], tuple[float, ...]],
    ) -> None:
        super().__init__()
        mean, std = (255 * torch.tensor(values) for values in normalisation)
        kernel = convolution[0].permute(0, 2, 3, 1) / std
        self.patch = kernel.shape[1]
        # Colours enter as whole numbers around 128, which bfloat16 holds exactly.
        bias = convolution[1] + (kernel * (128 - mean)).sum((1, 2, 3))
        self.linear = Linear(kernel.flatten(1), bias)
        side = round((len(positions) - 1) ** 0.5)
        self.register_buffer("start", class_token + positions[0])
        self.register_buffer(
            "positions", positions[1:].reshape(1, side, side, -1).permute(0, 3, 1, 2).clone()
        )

    def forward(self, colours: Tensor) -> Tensor:
        cut = colours.unflatten(2, (-1, self.patch)).unflatten(1, (-1, self.patch)).transpose(2, 3)
        tokens = self.linear(cut.flatten(3).to(self.start.dtype) - 128)
        positions = F.interpolate(self.positions.float(), tokens.shape[1:3], mode="bicubic").permute(
            0, 2, 3, 1
        )
        tokens = (tokens + positions).flatten(1, 2).to(self.start.dtype)
        return torch.cat([self.start.expand(tokens.shape[0], 1, -1), tokens], 1)
