"""Masks as runs of equal pixels, in row order.

A mask has about a hundredth as many runs as pixels, so a protocol relabels it in microseconds, and a
step's file can carry its own labels: the step never opens a mask that also shows other steps' classes.
"""

import zlib
from typing import NamedTuple

import numpy as np


class Runs(NamedTuple):
    values: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, mask: np.ndarray) -> Runs:
        pixels = mask.ravel()
        starts = _starts(pixels)
        return cls(pixels[starts].astype(np.int32), np.diff(starts, append=pixels.size))

    @classmethod
    def unpack(cls, packed: bytes) -> Runs:
        return cls(*np.frombuffer(zlib.decompress(packed), "<i4").reshape(2, -1))

    def pack(self) -> bytes:
        return zlib.compress(np.stack([self.values, self.lengths]).astype("<i4").tobytes(), 1)

    def with_values(self, values: np.ndarray) -> Runs:
        """Relabel each run. Neighbours that become equal merge, so a hidden class leaves no outline."""
        starts = _starts(values)
        return Runs(values[starts], np.add.reduceat(self.lengths, starts))


def _starts(values: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.flatnonzero(values[1:] != values[:-1]) + 1])
