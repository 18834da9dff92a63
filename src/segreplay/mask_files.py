"""The files that `predict` writes. Each carries a mark, so that no other file is ever replaced."""

import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from segreplay.datasets.palette import palette
from segreplay.files import atomic_path, write_json
from segreplay.images import read_photo

MARK = "segreplay predict"
MAX_PALETTE_CLASSES = 255  # with the background; other tools read the value 255 as void


def write_mask(path: Path, mask: np.ndarray, colours: np.ndarray) -> None:
    """Class ids as a palette PNG, or as a 16-bit grey one when the (N, 3) `colours` are too many."""
    mark = PngInfo()
    mark.add_text("comment", MARK)
    if len(colours) <= MAX_PALETTE_CLASSES:
        image = Image.fromarray(mask.astype(np.uint8, copy=False))
        image.putpalette(colours.tobytes())
    else:
        image = Image.fromarray(mask.astype(np.uint16, copy=False))
    with atomic_path(path) as partial:
        image.save(partial, pnginfo=mark, bits=8, compress_type=zlib.Z_RLE)


def write_overlay(path: Path, photo: Path, mask: np.ndarray, colours: np.ndarray) -> None:
    """The photo with each object half covered by its class's colour."""
    with atomic_path(path) as partial:
        overlay(read_photo(photo), mask, colours).save(partial, quality=90, comment=MARK)


def overlay(photo: Image.Image, mask: np.ndarray, colours: np.ndarray) -> Image.Image:
    tints = np.column_stack([colours, np.where(np.arange(len(colours)), 150, 0)]).astype(np.uint8)
    tint = Image.fromarray(tints.view(np.uint32)[:, 0][mask][..., None].view(np.uint8))
    return Image.composite(tint.convert("RGB"), photo, tint)


def write_legend(path: Path, names: Sequence[str]) -> None:
    colours = [f"#{colour.tobytes().hex()}" for colour in palette(len(names))]
    classes = [{"id": k, "name": name, "colour": colours[k]} for k, name in enumerate(names)]
    write_json(path, {"comment": MARK, "classes": classes})


def is_marked(path: Path) -> bool:
    with suppress(OSError, ValueError, SyntaxError, LookupError, TypeError):
        if path.suffix == ".json":
            return json.loads(path.read_bytes())["comment"] == MARK
        with Image.open(path) as image:
            return image.info["comment"] in (MARK, MARK.encode())
    return False
