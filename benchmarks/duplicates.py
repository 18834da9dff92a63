"""How many copies the fingerprints catch, and which unedited photos they match.

Edited copies of dataset photos are put to the two checks of a crawl: against the dataset, and among the
results. Then the web folder is matched as it is; look at the pairs listed to tell true copies from false.
"""

import io
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from benchmarks.harness import header, options, row, timed
from segreplay.images import list_photos, read_photo
from segreplay.sources.duplicates import copies_of, representatives
from segreplay.sources.fingerprints import BYTES, fingerprint, stacked
from tests.fakes.pictures import COPIES, encode


def trimmed(image: Image.Image, share: float) -> bytes:
    return encode(ImageOps.crop(image, tuple(round(side * share) for side in image.size)))


EDITS = COPIES | {
    "mirrored": lambda image: encode(ImageOps.mirror(image)),
    **{f"{n}% off each edge": lambda image, n=n: trimmed(image, n / 100) for n in (1, 2, 4, 10)},
}


def report_copies(paths: list[Path], blocked: np.ndarray, sample: int) -> None:
    chosen = np.random.default_rng(0).permutation(len(paths))[:sample]
    photos = [read_photo(paths[index]) for index in chosen]
    header(f"Copies of {len(photos)} photos", "Caught against the dataset", "Merged among results")
    for name, edit in EDITS.items():
        copies = stacked(fingerprint(io.BytesIO(edit(photo))) for photo in photos)
        merged = representatives(np.concatenate([blocked[chosen], copies]))[len(photos) :] < len(photos)
        row(name, f"{copies_of(copies, blocked).mean():.1%}", f"{merged.mean():.1%}")


def report_matches(paths: list[Path], blocked: np.ndarray, pool: list[Path]) -> None:
    prints = stacked(map(fingerprint, pool))
    pairs = [
        (pool[index], paths[copies_of(blocked, prints[[index]]).argmax()])
        for index in np.flatnonzero(copies_of(prints, blocked))
    ]
    twins = [(pool[index], pool[kept]) for index, kept in enumerate(representatives(prints)) if index != kept]
    print(f"\nOf {len(pool):,} web photos, {len(pairs)} match one of the dataset's {len(paths):,}, ", end="")
    print(f"and {len(twins)} match another web photo.")
    for one, other in pairs + twins:
        print(f"- {one.name} and {other.name}")


def report_speed(counts: tuple[int, ...]) -> None:
    header("Random fingerprints", "Seconds against 12,000", "Seconds among themselves")
    for count in counts:
        prints = np.random.default_rng(0).integers(0, 256, (12_000 + count, BYTES), np.uint8)
        against, _ = timed(partial(copies_of, prints[12_000:], prints[:12_000]))
        among, _ = timed(partial(representatives, prints[12_000:]))
        row(f"{count:,}", f"{against:.2f}", f"{among:.2f}")


def main() -> None:
    given = options(__doc__)
    paths = list_photos(given.dataset / "JPEGImages")
    blocked = stacked(map(fingerprint, paths))
    report_copies(paths, blocked, 30 if given.quick else 400)
    report_matches(paths, blocked, list_photos(given.web))
    report_speed((2000,) if given.quick else (10_000, 100_000))


if __name__ == "__main__":
    main()
