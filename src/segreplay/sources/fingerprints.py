"""A 256-bit perceptual hash: it survives resizing and re-encoding, and cannot rebuild a photo."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import Image

from segreplay.errors import DatasetError
from segreplay.images import Photo, read_photo
from segreplay.progress import progress
from segreplay.store import Store

FINGERPRINTS = "fingerprints-dct256"
BYTES = 32
DECODERS = min(os.cpu_count() or 1, 8)

_SIDE, _FREQUENCIES = 32, 16
_COSINES = np.cos(np.pi * np.outer(np.arange(_FREQUENCIES), np.arange(_SIDE) + 0.5) / _SIDE)

# Mirroring a photo changes the sign of its odd horizontal frequencies: XOR with this.
MIRROR = np.packbits(np.arange(8 * BYTES) % 2)


def fingerprint(file: Path | BinaryIO) -> bytes:
    """The signs of the lowest 16x16 DCT coefficients. Decodes the whole file, so it finds truncation too."""
    grey = read_photo(file, at_least=2 * _SIDE).convert("L").resize((_SIDE, _SIDE), Image.Resampling.BILINEAR)
    coefficients = _COSINES @ np.asarray(grey) @ _COSINES.T
    # Not "> 0": the coefficients of a flat or symmetric picture are rounding noise around zero.
    return np.packbits(coefficients > 1e-6).tobytes()


def readable_fingerprints(photos: Sequence[Photo], store: Store) -> tuple[dict[str, bytes], dict[str, str]]:
    """By photo hash: the fingerprints of the photos that decode, and the faults of the others."""
    found = store.get(FINGERPRINTS, (photo.sha256 for photo in photos))
    missing = list({photo.sha256: photo for photo in photos if photo.sha256 not in found}.values())
    faults: dict[str, str] = {}

    def attempt(photo: Photo) -> bytes | None:
        try:
            return fingerprint(photo.path)
        except DatasetError as error:
            faults[photo.sha256] = str(error)
            return None

    with ThreadPoolExecutor(DECODERS) as pool:
        for start in progress(range(0, len(missing), 256), "fingerprints"):
            batch = missing[start : start + 256]
            made = zip(batch, pool.map(attempt, batch), strict=True)
            fresh = {photo.sha256: value for photo, value in made if value}
            store.put(FINGERPRINTS, fresh)
            found.update(fresh)
    return found, faults


def fingerprints(photos: Sequence[Photo], store: Store) -> np.ndarray:
    """(N, 32) uint8, a row for each photo."""
    found, faults = readable_fingerprints(photos, store)
    if faults:
        raise DatasetError("\n".join(sorted(faults.values())))
    return stacked(found[photo.sha256] for photo in photos)


def stacked(prints: Iterable[bytes]) -> np.ndarray:
    return np.frombuffer(b"".join(prints), np.uint8).reshape(-1, BYTES)
