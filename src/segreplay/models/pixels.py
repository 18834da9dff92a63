"""From a photo's file to an encoder's input."""

from pathlib import Path

import numpy as np
from PIL import Image

from segreplay.images import photo_size, read_photo


def grid_shape(width: int, height: int, side: int, patch: int) -> tuple[int, int]:
    """The rows and columns of patches that cover a photo whose long side is scaled to `side`."""
    scale = side / patch / max(width, height)
    return max(1, round(height * scale)), max(1, round(width * scale))


def whole_photo(path: Path, side: int, patch: int) -> np.ndarray:
    """(H, W, 3) uint8: all of the photo, with whole patches along both sides."""
    rows, columns = grid_shape(*photo_size(path), side, patch)
    return scaled_photo(path, rows * patch, columns * patch, Image.Resampling.BICUBIC)


def scaled_photo(path: Path, height: int, width: int, resampling: Image.Resampling) -> np.ndarray:
    photo = read_photo(path, at_least=min(height, width))
    return np.array(photo.resize((width, height), resampling))


def centre_square(path: Path, side: int) -> np.ndarray:
    """(side, side, 3) uint8: the largest square in the middle of the photo.

    It is cut on whole pixels of the scaled photo, as open_clip does: half a pixel can cost 0.02 of cosine.
    """
    photo = read_photo(path, at_least=side)
    size = np.array(photo.size)
    scaled = side * size // size.min()
    corner = ((scaled - side) / 2).round()
    box = np.ravel([corner * size / scaled, (corner + side) * size / scaled])
    return np.array(photo.resize((side, side), Image.Resampling.BICUBIC, tuple(box.tolist())))


def resample_labels(labels: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """The label at the centre of each cell of another grid over the same photo."""
    height, width = labels.shape
    down = (2 * np.arange(rows) + 1) * height // (2 * rows)
    across = (2 * np.arange(columns) + 1) * width // (2 * columns)
    return labels[down][:, across]
