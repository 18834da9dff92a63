"""Deciding whether a downloaded body is a whole photo."""

import io

from PIL import Image

from segreplay.params.source import SourceParams
from segreplay.sources.fetch import FetchError
from segreplay.sources.fingerprints import fingerprint
from segreplay.sources.table import Status

MIN_SIDE = 32
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")


def inspect(body: bytes, source: SourceParams) -> bytes:
    """The photo's fingerprint, or a FetchError. Its size is checked before any pixel is decoded."""
    try:
        with Image.open(io.BytesIO(body), formats=_FORMATS) as image:
            _check_header(image, source)
        return fingerprint(io.BytesIO(body))
    except (FetchError, MemoryError):
        raise
    except Exception:  # Pillow's decoders raise many kinds, and one bad file must not end a crawl
        raise FetchError(Status.NOT_AN_IMAGE, "does not decode" if body else "empty body") from None


def _check_header(image: Image.Image, source: SourceParams) -> None:
    size, limit = f"{image.width}x{image.height}", source.limits.pixels
    if image.width * image.height > limit:
        raise FetchError(Status.TOO_LARGE, f"{size} is over {limit:,} pixels")
    if min(image.size) < MIN_SIDE:
        raise FetchError(Status.NOT_AN_IMAGE, f"only {size} pixels")
    # Flickr's resized photos are all JPEG; its stand-in for a removed one is not.
    if source.name == "flickr" and image.format in ("PNG", "GIF"):
        raise FetchError(Status.GONE, 'the "photo unavailable" picture')
