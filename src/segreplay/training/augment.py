"""The published augmentations. A window is drawn first, so that a photo and its labels share it."""

import math
from typing import NamedTuple

import numpy as np
from PIL import Image

from segreplay.datasets.steps import IGNORE

PADDING = (124, 116, 104)  # ImageNet's mean, which normalises to 0


class Window(NamedTuple):
    """`box` (left, top, right, bottom) of a photo is resized to `size`, then padded to the crop."""

    box: tuple[float, float, float, float]
    size: tuple[int, int]
    flip: bool


def resized_crop(width: int, height: int, crop: int, rng: np.random.Generator) -> Window:
    """Family A: a window of half the area or more, stretched to the crop. It never pads or zooms out."""
    flip = rng.random() < 0.5
    for _ in range(10):
        area = width * height * rng.uniform(0.5, 2)
        ratio = math.exp(rng.uniform(math.log(3 / 4), math.log(4 / 3)))
        w, h = round(math.sqrt(area * ratio)), round(math.sqrt(area / ratio))
        if 0 < w <= width and 0 < h <= height:
            left, top = int(rng.integers(width - w + 1)), int(rng.integers(height - h + 1))
            break
    else:
        w, h = min(width, round(height * 4 / 3)), min(height, round(width * 4 / 3))
        left, top = (width - w) // 2, (height - h) // 2
    return Window((left, top, left + w, top + h), (crop, crop), flip)


def scaled_crop(width: int, height: int, crop: int, rng: np.random.Generator, zoom: float = 1.0) -> Window:
    """Family B: scale by `zoom` times 0.5 to 1.5, pad to the crop if need be, and cut it anywhere."""
    flip = rng.random() < 0.5
    scale = zoom * rng.uniform(0.5, 1.5)
    size = (min(crop, math.ceil(width * scale)), min(crop, math.ceil(height * scale)))
    w, h = min(width, size[0] / scale), min(height, size[1] / scale)
    left, top = rng.uniform(0, width - w), rng.uniform(0, height - h)
    return Window((left, top, min(width, left + w), min(height, top + h)), size, flip)


def cut_photo(photo: Image.Image, window: Window, crop: int) -> np.ndarray:
    """(crop, crop, 3) uint8."""
    pixels = np.full((crop, crop, 3), PADDING, np.uint8)
    return _place(
        np.asarray(photo.resize(window.size, Image.Resampling.BILINEAR, window.box)), pixels, window
    )


def cut_labels(labels: np.ndarray, photo_size: tuple[int, int], window: Window, crop: int) -> np.ndarray:
    """(crop, crop) int16, by the nearest pixel. The labels may cover the photo at another resolution."""
    left, top, right, bottom = window.box

    def nearest(start: float, stop: float, count: int, scale: float) -> np.ndarray:
        return ((start + (np.arange(count) + 0.5) * (stop - start) / count) * scale).astype(np.intp)

    columns = nearest(left, right, window.size[0], labels.shape[1] / photo_size[0])
    rows = nearest(top, bottom, window.size[1], labels.shape[0] / photo_size[1])
    return _place(labels[rows][:, columns], np.full((crop, crop), IGNORE, np.int16), window)


def _place(cut: np.ndarray, canvas: np.ndarray, window: Window) -> np.ndarray:
    canvas[: cut.shape[0], : cut.shape[1]] = cut[:, ::-1] if window.flip else cut
    return canvas
