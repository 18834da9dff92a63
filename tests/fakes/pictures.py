"""Generated stand-ins for photos."""

import io
import struct
import zlib

import numpy as np
from PIL import Image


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
