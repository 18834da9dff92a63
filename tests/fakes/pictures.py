"""Generated stand-ins for photos."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageEnhance


def picture(seed, size=(96, 72)):
    """Blobs at several scales, as in a photo. No two seeds give copies of one another."""
    rng = np.random.default_rng(seed)
    coarse, fine = (
        Image.fromarray(rng.integers(0, 256, (side, side, 3), np.uint8)).resize(
            size, Image.Resampling.BICUBIC
        )
        for side in (5, 24)
    )
    return Image.blend(coarse, fine, 0.4)


def encode(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def bomb(side=20_000):
    """A valid black PNG of 400 million pixels, in about 50 kB."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0)
    rows = zlib.compress(bytes((side // 8 + 1) * side))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")


def scaled(image, long_side, resample=Image.Resampling.LANCZOS):
    return image.resize([round(side * long_side / max(image.size)) for side in image.size], resample)


# What happens to a photo on its way around the web: each gives the bytes of a copy.
COPIES = {
    "JPEG at quality 30": lambda image: encode(image, quality=30),
    "WebP": lambda image: encode(image, "WEBP", quality=50, method=0),
    "resized to 100 px": lambda image: encode(scaled(image, 100)),
    "resized to 240 px, roughly": lambda image: encode(scaled(image, 240, Image.Resampling.NEAREST)),
    "resized to 640 px": lambda image: encode(scaled(image, 640)),
    "grey": lambda image: encode(image.convert("L")),
    "a fifth brighter": lambda image: encode(ImageEnhance.Brightness(image).enhance(1.2)),
}
