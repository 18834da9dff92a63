"""CLIP and DINOv2, from JPEG files to stored vectors, beside open_clip and transformers.

The baselines are as their libraries' docs show: float32, batched, on all cores. Loading is not timed.
"""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from PIL import Image

from benchmarks.harness import header, options, row
from segreplay.files import file_hash
from segreplay.images import Photo, list_photos, photo_size
from segreplay.models.clip import Clip
from segreplay.models.devices import precision
from segreplay.models.dino import LAYER_WIDTH, PATCH, Dino
from segreplay.models.pixels import grid_shape
from segreplay.store import Store

WEIGHTS = "facebook/dinov2-small"
SIDE = 448


@cache
def _open_clip() -> Any:
    import open_clip

    model, _, preprocess = open_clip.create_model_and_transforms("ViT-B-32-quickgelu", pretrained="openai")
    return model.eval(), preprocess


@cache
def _transformers() -> Any:
    from transformers import AutoImageProcessor, AutoModel

    return AutoModel.from_pretrained(WEIGHTS).eval(), AutoImageProcessor.from_pretrained(WEIGHTS)


@torch.no_grad()
def plain_clip(paths: Sequence[Path]) -> Iterator[np.ndarray]:
    model, preprocess = _open_clip()
    for start in range(0, len(paths), 32):
        batch = torch.stack([preprocess(Image.open(path)) for path in paths[start : start + 32]])
        yield from model.encode_image(batch, normalize=True).numpy()


def dino_shape(path: Path) -> tuple[int, int]:
    return grid_shape(*photo_size(path), SIDE, PATCH)


@torch.no_grad()
def plain_dino(paths: Sequence[Path]) -> Iterator[np.ndarray]:
    """The last layer's patches. Neighbours of one shape share a batch, so sort by `dino_shape`."""
    model, processor = _transformers()
    for (rows, columns), group in groupby(paths, dino_shape):
        alike, size = list(group), {"height": rows * PATCH, "width": columns * PATCH}
        for start in range(0, len(alike), 8):
            photos = [Image.open(path).convert("RGB") for path in alike[start : start + 8]]
            inputs = processor(images=photos, size=size, do_center_crop=False, return_tensors="pt")
            yield from model(**inputs).last_hidden_state[:, 1:].numpy()


def our_clip(paths: Sequence[Path], store: Store) -> Iterator[np.ndarray]:
    return iter(Clip(store).images([Photo(path, file_hash(path)) for path in paths]))


def our_dino(paths: Sequence[Path], store: Store) -> Iterator[np.ndarray]:
    arrays = Dino(WEIGHTS, SIDE, store).features([Photo(path, file_hash(path)) for path in paths])
    return (array[..., -LAYER_WIDTH:].reshape(-1, LAYER_WIDTH) for array in arrays)


def compare(
    plain: Callable[[Sequence[Path]], Iterator[np.ndarray]],
    ours: Callable[[Sequence[Path], Store], Iterator[np.ndarray]],
    paths: Sequence[Path],
) -> tuple[float, float, np.ndarray]:
    """The baseline's photos per second, ours, and each photo's mean cosine between the two."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        list(plain(paths[:1])), list(ours(paths[:1], Store(folder / "warm-up")))
        start = time.perf_counter()
        for number, array in enumerate(plain(paths)):
            np.save(folder / f"{number}.npy", array)
        middle = time.perf_counter()
        arrays = ours(paths, Store(folder / "store"))
        end = time.perf_counter()
        cosines = [
            torch.cosine_similarity(
                torch.tensor(array).float(), torch.tensor(np.load(folder / f"{n}.npy")), -1
            )
            .mean()
            .item()
            for n, array in enumerate(arrays)
        ]
    return len(paths) / (middle - start), len(paths) / (end - middle), np.array(cosines)


def main() -> None:
    given = options(__doc__)
    photos = list_photos(given.web)
    print(f"Arithmetic: {precision()}.")
    header("Encoder", "Photos", "Baseline, photos/s", "Ours, photos/s", "Times as fast", "Least cosine")
    for name, plain, ours, counts in (
        ("CLIP", plain_clip, our_clip, (32, 320)),
        (f"DINOv2, {SIDE} px", plain_dino, our_dino, (10, 100)),
    ):
        for count in (8,) if given.quick else counts:
            paths = sorted(Random(count).sample(photos, min(count, len(photos))), key=dino_shape)
            theirs, own, cosines = compare(plain, ours, paths)
            row(
                name, len(paths), f"{theirs:.1f}", f"{own:.1f}", f"{own / theirs:.2f}", f"{cosines.min():.4f}"
            )


if __name__ == "__main__":
    main()
