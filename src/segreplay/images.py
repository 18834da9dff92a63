"""Finding and reading photos."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from segreplay.errors import DatasetError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff"}
MAX_PIXELS = 150_000_000
Image.MAX_IMAGE_PIXELS = None  # open_image applies MAX_PIXELS, with a message that names the file


class Photo(NamedTuple):
    """A photo on disk. The store keys everything computed from it by `sha256`, the hash of its bytes."""

    path: Path
    sha256: str


def list_photos(folder: Path) -> list[Path]:
    """The image files at any depth, sorted, without hidden files and folders."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
        and path.is_file()
    )


def open_image(file: Path | BinaryIO) -> Image.Image:
    """Read the header only, and refuse an image too large to decode."""
    image = Image.open(file)
    if image.width * image.height > MAX_PIXELS:
        image.close()
        raise ValueError(f"{image.width}x{image.height} is over the limit of {MAX_PIXELS:,} pixels")
    return image


def read_photo(file: Path | BinaryIO, at_least: int | None = None) -> Image.Image:
    """The upright RGB photo. With `at_least`, a JPEG may be decoded smaller, down to that short side."""
    with _opened(file) as image:
        if at_least:
            image.draft("RGB", (at_least, at_least))
        image.load()
        ImageOps.exif_transpose(image, in_place=True)
        return _plain_rgb(image)


def photo_size(path: Path) -> tuple[int, int]:
    """Width and height as the user sees the photo, from its header."""
    with _opened(path) as image:
        # Pillow reports a TIFF's size upright already.
        turned = image.format != "TIFF" and image.getexif().get(0x0112) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


@contextmanager
def _opened(file: Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        with open_image(file) as image:
            yield image
    except (OSError, ValueError, SyntaxError) as error:
        raise DatasetError(f"{file}: cannot be read as a photo ({error}). Replace or remove it.") from error


def _plain_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
