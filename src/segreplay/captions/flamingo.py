"""Captions from OpenFlamingo, with the thesis's prompt and no in-context examples."""

import pickle
import sys
from contextlib import redirect_stdout
from functools import partial
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from open_flamingo import create_model_and_transforms
from PIL import Image

from segreplay.errors import ModelError
from segreplay.models.devices import autocast, device
from segreplay.params.caption import OpenFlamingoParams


class Flamingo:
    def __init__(self, params: OpenFlamingoParams, decoding: dict[str, Any]) -> None:
        self.prompt, self.decoding = params.prompt, decoding
        try:
            weights = _read_checkpoint(params.checkpoint)
            with redirect_stdout(sys.stderr):
                self.model, self.transform, self.tokenizer = create_model_and_transforms(
                    clip_vision_encoder_path=params.vision_model,
                    clip_vision_encoder_pretrained=params.vision_weights,
                    lang_encoder_path=params.language_model,
                    tokenizer_path=params.language_model,
                    cross_attn_every_n_layers=params.cross_attention_every,
                )
            # The language model comes in the precision it was saved in, the new layers in float32.
            _load_weights(self.model.float(), weights)
        except (OSError, ValueError, RuntimeError, pickle.UnpicklingError) as error:
            raise ModelError(
                f"{params.checkpoint}: cannot be loaded with {params.language_model}. Check the "
                f"connection, and that the values under caption.openflamingo belong together. ({error})"
            ) from error
        self.model.to(device()).eval()
        _default_attention_mask(self.model.lang_encoder)

    def __call__(self, images: list[Image.Image]) -> list[str]:
        pixels = torch.stack([self.transform(image) for image in images]).to(device())
        prompt = self.tokenizer([f"<image>{self.prompt}"] * len(images), return_tensors="pt").to(device())
        with torch.no_grad(), autocast():
            tokens = self.model.generate(
                vision_x=pixels[:, None, None],
                lang_x=prompt.input_ids,
                attention_mask=prompt.attention_mask,
                pad_token_id=self.tokenizer.pad_token_id,
                **self.decoding,
            )
        texts = self.tokenizer.batch_decode(tokens[:, prompt.input_ids.shape[1] :], skip_special_tokens=True)
        return [finish(self.prompt, text) for text in texts]


def finish(prompt: str, continuation: str) -> str:
    """A prompt that begins a sentence stays, as in the thesis. A label such as "Output:" does not."""
    if prompt.endswith(":"):
        # The model may go on to caption an image that is not there.
        return continuation.partition(prompt)[0]
    return f"{prompt} {continuation.strip()}" if continuation.strip() else ""


def _read_checkpoint(name: str) -> dict[str, torch.Tensor]:
    path = name if name.endswith(".pt") else hf_hub_download(name, "checkpoint.pt")
    return torch.load(path, map_location="cpu", weights_only=True)


def _load_weights(model: torch.nn.Module, weights: dict[str, torch.Tensor]) -> None:
    """A checkpoint holds only the trained layers, so strict loading cannot be what catches a mismatch."""
    # The released checkpoints are from transformers 4, which stored constants and had no `lm_head`.
    renamed = {
        key.replace(".embed_out.", ".lm_head."): value
        for key, value in weights.items()
        if not key.endswith((".attention.bias", ".masked_bias", ".inv_freq"))
    }
    missing, unexpected = model.load_state_dict(renamed, strict=False)
    if unexpected:
        raise ValueError(f"the model has no place for {len(unexpected)} weights, such as {unexpected[0]}")
    # Each cross-attention layer is listed under two names, and a checkpoint needs only one of them.
    loaded = {value.data_ptr() for key, value in model.state_dict().items() if key not in missing}
    for key, value in model.state_dict().items():
        if ("perceiver" in key or "gated_cross_attn" in key) and value.data_ptr() not in loaded:
            raise ValueError(f"the checkpoint lacks {key}")


def _default_attention_mask(language_model: Any) -> None:
    """OpenFlamingo requires the mask, which transformers 5 leaves out when nothing is padded."""
    language_model.forward = partial(language_model.forward, attention_mask=None)
