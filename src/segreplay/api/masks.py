"""A mask file for each photo."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from segreplay.api.places import StrPath
from segreplay.datasets.palette import palette
from segreplay.errors import DatasetError, SegreplayError
from segreplay.images import SUFFIXES, Photo, list_photos
from segreplay.mask_files import is_marked, write_legend, write_mask, write_overlay
from segreplay.model_folder import model_checkpoint
from segreplay.models.checkpoint import load_checkpoint
from segreplay.progress import progress

if TYPE_CHECKING:
    from segreplay.models.predictor import Predictor

LEGEND = "legend.json"


@dataclass(frozen=True)
class Predicted:
    classes: tuple[str, ...]  # a mask's values are positions in this; 0 is the background
    masks: dict[Path, Path]  # each photo's mask file
    unreadable: dict[Path, str]  # the photos that got none, and why


def predict(
    model: StrPath, images: StrPath | Iterable[StrPath], out: StrPath, *, overlays: bool = False
) -> Predicted:
    """Write a PNG mask for each photo of `images`, which are files or folders, in the same tree under `out`.

    Files of an earlier `predict` are replaced; any other file in the way stops it before it starts.
    """
    checkpoint, out = load_checkpoint(model_checkpoint(Path(model))), Path(out)
    inputs = [images] if isinstance(images, str | os.PathLike) else images
    targets = mask_paths([Path(os.path.abspath(path)) for path in inputs], out)  # noqa: PTH100
    pictures = {photo: mask.with_suffix(".overlay.jpg") for photo, mask in targets.items() if overlays}
    for path in (out / LEGEND, *targets.values(), *pictures.values()):
        if path.exists() and not is_marked(path):
            raise SegreplayError(f"{path}: would be overwritten, and is no prediction. Name another folder.")
    names = tuple(info.name for info in checkpoint.classes)
    write_legend(out / LEGEND, names)

    from segreplay.models.predictor import Predictor

    colours, result = palette(len(names)), Predicted(names, {}, {})
    masks = _masks_or_faults(Predictor(checkpoint, None), list(targets))
    for (photo, target), mask in zip(targets.items(), progress(masks, "masks", len(targets)), strict=True):
        if isinstance(mask, DatasetError):
            result.unreadable[photo] = str(mask)
            continue
        write_mask(target, mask, colours)
        if overlays:
            write_overlay(pictures[photo], photo, mask, colours)
        result.masks[photo] = target
    return result


def mask_paths(inputs: Sequence[Path], out: Path) -> dict[Path, Path]:
    """For each photo under the absolute `inputs`, a path of its own: a.jpg gets a.png.

    Photos that differ only in suffix or letter case keep it, as in a.jpg.png, with a number if need be.
    """
    photos = dict.fromkeys(photo for path in inputs for photo in _photos(path, out.resolve()))
    if not photos:
        raise DatasetError(
            f"{', '.join(map(str, inputs))}: no photos there. It reads {' '.join(sorted(SUFFIXES))}."
        )
    base = os.path.commonpath([path if path.is_dir() else path.parent for path in inputs])
    stems = Counter(str(photo.with_suffix("")).casefold() for photo in photos)
    targets: dict[Path, Path] = {}
    taken: Counter[str] = Counter()
    for photo in photos:
        shared = stems[str(photo.with_suffix("")).casefold()] > 1
        name = str((photo if shared else photo.with_suffix("")).relative_to(base))
        while taken[name.casefold()]:
            taken[name.casefold()] += 1
            name = f"{name}-{taken[name.casefold()]}"
        taken[name.casefold()] = 1
        targets[photo] = out / f"{name}.png"
    return targets


def _photos(path: Path, out: Path) -> list[Path]:
    if not path.exists():
        raise DatasetError(f"{path}: no such file or folder. Give photos, or folders of them.")
    photos = list_photos(path) if path.is_dir() else [path]
    # `predict MODEL . -o masks`, run twice, must not take the first run's masks for photos.
    return [photo for photo in photos if not (photo.resolve().is_relative_to(out) and is_marked(photo))]


def _masks_or_faults(predictor: Predictor, paths: Sequence[Path]) -> Iterator[np.ndarray | DatasetError]:
    photos, done = [Photo(path, "") for path in paths], 0
    while done < len(photos):
        try:
            for mask in predictor.masks(photos[done:]):
                done += 1
                yield mask
        except DatasetError as fault:
            done += 1
            yield fault
