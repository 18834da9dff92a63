"""Small pictures as data URIs, so that a report needs no other file."""

from base64 import b64encode
from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from segreplay.datasets.palette import palette
from segreplay.images import read_photo

UNSCORED = (224, 224, 192)  # VOC's colour for void


def photo_thumbnail(path: Path, side: int) -> str:
    photo = read_photo(path, at_least=side // 2)
    photo.thumbnail((side, side), Image.Resampling.BILINEAR)
    return _data_uri(photo, "jpeg")


def mask_thumbnail(mask: np.ndarray, n_classes: int, side: int) -> str:
    """Ids outside 0..n-1 get the colour of void."""
    small = Image.fromarray(mask.astype(np.int32))
    small.thumbnail((side, side), Image.Resampling.NEAREST, reducing_gap=None)
    ids = np.asarray(small)
    colours = np.vstack([palette(n_classes), UNSCORED]).astype(np.uint8)
    return _data_uri(Image.fromarray(colours[np.where((ids >= 0) & (ids < n_classes), ids, -1)]), "png")


def _data_uri(image: Image.Image, kind: str) -> str:
    encoded = BytesIO()
    image.save(encoded, kind)
    return f"data:image/{kind};base64,{b64encode(encoded.getvalue()).decode()}"
