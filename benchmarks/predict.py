"""`segreplay predict` beside a plain float32 loop over the same model, from JPEG files to PNG masks.

Both are whole processes, start-up included. The plain loop would take minutes over 1,000 photos, so that
one figure is scaled up from its times for 1 and for 100.
"""

from itertools import cycle, islice
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.command_line import python, segreplay, small_model
from benchmarks.harness import header, options, row, scratch
from segreplay.images import list_photos


def folder_of(photos: list[Path], count: int) -> Path:
    """Photos repeat if there are too few. Neither side caches anything."""
    folder = scratch()
    for number, path in enumerate(islice(cycle(photos), count)):
        (folder / f"{number}{path.suffix}").symlink_to(path)
    return folder


def enlarged(path: Path, size: tuple[int, int]) -> Path:
    """With grain, so that the file is about as hard to decode as a camera's."""
    photo, folder = Image.open(path).convert("RGB").resize(size, Image.Resampling.BICUBIC), scratch()
    Image.blend(photo, Image.effect_noise(size, 64).convert("RGB"), 0.08).save(
        folder / "large.jpg", quality=92
    )
    return folder


def compare(label: str, model: Path, photos: Path, runs: int) -> float:
    """Prints a row, and returns the plain loop's seconds."""
    plain_out, our_out = scratch(), scratch()
    plain, _ = python(
        "-c", "from benchmarks.plain_predict import main; main()", model, photos, plain_out, runs=runs
    )
    ours, _ = segreplay("predict", model, photos, "-o", our_out, runs=runs)
    same = [
        np.equal(Image.open(path), Image.open(our_out / path.name)).mean() for path in plain_out.iterdir()
    ]
    row(label, f"{plain:.1f}", f"{ours:.1f}", f"{plain / ours:.2f}", f"{np.mean(same):.2%}")
    return plain


def main() -> None:
    given = options(__doc__)
    model, photos = small_model(), list_photos(given.web)
    some, many, size, runs = (8, 16, (1500, 1000), 1) if given.quick else (100, 1000, (6000, 4000), 3)
    header("Photos", "Plain loop, s", "predict, s", "Times as fast", "Same pixels")
    one = compare("1", model, folder_of(photos, 1), runs)
    compare(f"1 of {size[0] * size[1] / 1e6:g} megapixels", model, enlarged(photos[0], size), runs)
    plain = one + (compare(str(some), model, folder_of(photos, some), 1) - one) * (many - 1) / (some - 1)
    ours, _ = segreplay("predict", model, folder_of(photos, many), "-o", scratch())
    row(f"{many:,}", f"{plain:.0f} (scaled)", f"{ours:.1f}", f"{plain / ours:.2f}", "-")


if __name__ == "__main__":
    main()
