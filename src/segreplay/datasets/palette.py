"""The colours of VOC's masks."""

import numpy as np


def palette(n: int) -> np.ndarray:
    """(n, 3) uint8. Bit 3j + c of a class id becomes bit 7 - j of channel c, so all colours differ."""
    j, c = np.arange(8)[:, None], np.arange(3)
    bits = np.arange(n)[:, None, None] >> (3 * j + c) & 1
    return (bits << (7 - j)).sum(axis=1).astype(np.uint8)
