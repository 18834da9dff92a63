"""The baseline for `predict`: the same network in float32, on all cores, one photo after another."""

import sys
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from PIL import Image

from segreplay.datasets.palette import palette
from segreplay.models.checkpoint import load_checkpoint
from segreplay.models.dino import PATCH
from segreplay.models.pixels import grid_shape
from segreplay.models.predictor import plain_model


@torch.no_grad()
def main() -> None:
    model, photos, out = map(Path, sys.argv[1:])
    checkpoint = load_checkpoint(model / "weights.safetensors")
    network = plain_model(checkpoint)
    for path in sorted(photos.iterdir()):
        photo = Image.open(path).convert("RGB")
        rows, columns = grid_shape(*photo.size, checkpoint.model.side, PATCH)
        pixels = np.array(photo.resize((columns * PATCH, rows * PATCH), Image.Resampling.BICUBIC))
        logits = network(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)
        ids = F.interpolate(logits, (photo.height, photo.width), mode="bilinear")[0].argmax(0)
        mask = Image.fromarray(ids.byte().numpy())
        mask.putpalette(palette(256).tobytes())
        mask.save(out / f"{path.stem}.png")
