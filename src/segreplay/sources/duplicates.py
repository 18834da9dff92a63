"""Finding copies by their fingerprints."""

from collections.abc import Mapping

import numpy as np

from segreplay.images import Photo
from segreplay.sources.fingerprints import MIRROR, fingerprints
from segreplay.sources.table import Outcome, Status
from segreplay.store import Store

# The distance of two fingerprints counts the signs that differ. A trimmed edge flips many fine signs and
# few coarse ones, so each of the coarsest 8x8 counts four times. Unrelated photos are about 224 apart.
_WEIGHTS = np.pad(np.full((8, 8), 4, np.float32), (0, 8), constant_values=1).ravel()
DUPLICATE_WITHIN = 60
# Wider, since a false match costs one web photo and a miss puts a validation photo into training.
COPY_WITHIN = 78
_FEATURELESS = 64  # a blank or a plain gradient sets fewer bits than this; a photo sets about 128


def copies_of(prints: np.ndarray, blocked: np.ndarray) -> np.ndarray:
    """(N,) bool: which fingerprints are near a blocked one or its mirror image. Every pair is compared."""
    if not len(blocked):
        return np.zeros(len(prints), bool)
    against = _signs(np.concatenate([blocked, blocked ^ MIRROR])).T * _WEIGHTS[:, None]
    agreement = np.empty(len(prints), np.float32)
    batch = max(1, 2**24 // against.shape[1])
    for start in range(0, len(prints), batch):
        agreement[start : start + batch] = (_signs(prints[start : start + batch]) @ against).max(axis=1)
    return agreement >= _WEIGHTS.sum() - 2 * COPY_WITHIN


def representatives(prints: np.ndarray) -> np.ndarray:
    """(N,) indices: for each fingerprint, the earlier one that it copies, or itself."""
    # Equal fingerprints go first: a thousand copies of one picture would otherwise be half a million pairs.
    distinct, first, inverse = np.unique(prints, axis=0, return_index=True, return_inverse=True)
    kept = np.arange(len(prints))
    telling = np.bitwise_count(distinct).sum(axis=1) >= _FEATURELESS
    pairs = np.sort(first[telling][_near_pairs(distinct[telling])], axis=1)
    for earlier, later in np.unique(pairs, axis=0).tolist():
        # Joining only to a kept photo stops a chain of look-alikes from merging unlike ones.
        if kept[earlier] == earlier and kept[later] == later:
            kept[later] = earlier
    return kept[first[inverse]]


def sift(
    photos: Mapping[str, Photo], blocked: np.ndarray, store: Store
) -> tuple[dict[str, Outcome], dict[str, str]]:
    """The outcome of each URL's photo, and for each duplicate the URL kept in its place."""
    # The largest file of a group is likely to be its best copy.
    urls = sorted(photos, key=lambda url: (-photos[url].path.stat().st_size, url))
    prints = fingerprints([photos[url] for url in urls], store)
    copied = copies_of(prints, blocked)
    outcomes = {
        url: Outcome(Status.DATASET_COPY, "a copy of a training or validation photo", photos[url].sha256)
        for url, is_copy in zip(urls, copied, strict=True)
        if is_copy
    }
    free = [url for url in urls if url not in outcomes]
    stand_ins = {url: free[i] for url, i in zip(free, representatives(prints[~copied]), strict=True)}
    for url, kept in stand_ins.items():
        status, reason = (Status.OK, None) if kept == url else (Status.DUPLICATE, f"the same photo as {kept}")
        outcomes[url] = Outcome(status, reason, photos[url].sha256)
    return outcomes, {url: kept for url, kept in stand_ins.items() if kept != url}


def _signs(prints: np.ndarray) -> np.ndarray:
    return np.unpackbits(prints, axis=1).astype(np.float32) * 2 - 1


def _near_pairs(prints: np.ndarray) -> np.ndarray:
    """(M, 2) row numbers of near fingerprints, with repeats.

    Only rows that agree in a whole band of 16 bits are compared. The bands are the rows and the columns
    of the 16x16 signs: a pair within 15 bits always shares one, and copies differ mostly in the last few.
    """
    grid = np.unpackbits(prints, axis=1).reshape(-1, 16, 16)
    bands = np.packbits(np.concatenate([grid, grid.transpose(0, 2, 1)], axis=1).reshape(-1, 512), axis=1)
    pairs = [np.empty((0, 2), np.intp)]
    for band in bands.view(np.uint16).T:
        order = np.argsort(band, kind="stable")
        keys, words = band[order], prints[order].view(np.uint64)
        rows, gap = np.flatnonzero(keys[:-1] == keys[1:]), 1
        while len(rows):
            near = rows[np.bitwise_count(words[rows] ^ words[rows + gap]).sum(axis=1) <= DUPLICATE_WITHIN]
            pairs.append(np.stack([order[near], order[near + gap]], axis=1))
            gap += 1
            rows = rows[rows + gap < len(keys)]
            rows = rows[keys[rows] == keys[rows + gap]]
    close = np.concatenate(pairs)
    return close[
        np.unpackbits(prints[close[:, 0]] ^ prints[close[:, 1]], axis=1) @ _WEIGHTS <= DUPLICATE_WITHIN
    ]
