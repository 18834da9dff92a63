"""Mask files of every kind, read as runs of class ids."""

import zlib
from dataclasses import dataclass
from pathlib import Path
from tokenize import TokenError
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image, ImageOps

from segreplay.datasets.class_list import Legend, as_colours
from segreplay.datasets.runs import Runs
from segreplay.errors import DatasetError
from segreplay.images import MAX_PIXELS, open_image

ARRAY_SUFFIXES = (".mat", ".npy")
_GREY = 0x010101


class Mask(NamedTuple):
    width: int
    height: int
    runs: Runs


class MaskSource(Protocol):
    @property
    def path(self) -> Path:
        """The file that holds the mask."""

    @property
    def key(self) -> str:
        """All else that the result of `read` depends on."""

    def read(self) -> Mask: ...


@dataclass(frozen=True)
class MaskFile:
    path: Path
    legend: Legend

    @property
    def key(self) -> str:
        return self.legend.key

    def read(self) -> Mask:
        try:
            if self.path.suffix.lower() in ARRAY_SUFFIXES:
                return self._from_values(_read_array(self.path))
            with open_image(self.path) as image:
                ImageOps.exif_transpose(image, in_place=True)
                mask = self._from_image(image)
                if image.format == "JPEG":
                    raise ValueError("JPEG compression turns classes into their neighbours in the list")
                return mask
        except (OSError, ValueError, SyntaxError, EOFError, TokenError) as error:
            raise DatasetError(
                f"{self.path}: cannot be read as a mask ({error}). Export it again as PNG."
            ) from None

    def _from_image(self, image: Image.Image) -> Mask:
        if image.mode == "P":
            return self._from_palette(image)
        if len(image.getbands()) == 1:
            return self._from_values(np.asarray(image))
        rgba = np.asarray(image.convert("RGBA")).view(">u4")[..., 0]
        runs = Runs.of(np.where(rgba & 0xFF, rgba >> 8, 0))
        shown = set(np.unique(runs.values).tolist())
        if shown - self.legend.colours.keys() and all(colour % _GREY == 0 for colour in shown):
            return self._from_greys(image.size, runs)
        return self._look_up(image.size, runs, by_colour=True)

    def _from_palette(self, image: Image.Image) -> Mask:
        """Indices are mask values, unless the class list gives colours or the palette was renumbered.

        An editor or a PNG optimiser that renumbers a palette leaves in it only the colours in use.
        """
        runs = Runs.of(np.asarray(image))
        colours = as_colours(np.reshape(image.getpalette() or [], (-1, 3)))
        used = np.unique(runs.values)
        shown = set(colours[used].tolist()) if used[-1] < len(colours) else set()
        if len(shown) == len(used):
            renumbered = shown >= set(colours.tolist()) - {0}
            painted = Runs(colours[runs.values], runs.lengths)
            if (renumbered or self.legend.has_own_colours) and shown <= self.legend.colours.keys():
                return self._look_up(image.size, painted, by_colour=True)
            # Black and white alone are a mask of one class, not background and void.
            if renumbered and shown - {0, 0xFFFFFF} and shown <= {v * _GREY for v in self.legend.values}:
                return self._from_greys(image.size, painted)
        return self._look_up(image.size, runs, by_colour=False)

    def _from_greys(self, size: tuple[int, ...], runs: Runs) -> Mask:
        return self._look_up(size, Runs(runs.values // _GREY, runs.lengths), by_colour=False)

    def _from_values(self, pixels: np.ndarray) -> Mask:
        if pixels.ndim != 2 or pixels.dtype.kind not in "biuf" or not 0 < pixels.size <= MAX_PIXELS:
            raise ValueError(f"{pixels.shape} {pixels.dtype} is no plane of up to {MAX_PIXELS:,} class ids")
        if (
            pixels.dtype.kind == "f"
            and (broken := pixels[~np.isfinite(pixels) | (pixels != pixels.round())]).size
        ):
            raise ValueError(f"the value {broken[0]} is no whole number")
        return self._look_up(pixels.shape[::-1], Runs.of(pixels), by_colour=False)

    def _look_up(self, size: tuple[int, ...], runs: Runs, by_colour: bool) -> Mask:
        table = self.legend.colours if by_colour else self.legend.values
        used, positions = np.unique(runs.values, return_inverse=True)
        if unknown := [value for value in used.tolist() if value not in table]:
            shown = ", ".join(str(tuple(v.to_bytes(3)) if by_colour else v) for v in unknown[:5])
            more = f" and {len(unknown) - 5:,} more" if len(unknown) > 5 else ""
            raise DatasetError(
                f"{self.path}: no class has the {'colour' if by_colour else 'value'} {shown}{more}. Add it "
                "to the class list or, if the mask was saved as JPEG or resized smoothly, export it again."
            )
        ids = np.array([table[value] for value in used.tolist()])
        return Mask(size[0], size[1], runs.with_values(ids[positions]))


def _read_array(path: Path) -> np.ndarray:
    if path.suffix.lower() == ".npy":
        return np.lib.format.open_memmap(path, mode="r")
    from scipy.io.matlab import MatReadError, loadmat

    try:
        return loadmat(path, variable_names=["GTcls"])["GTcls"][0]["Segmentation"][0]
    except (MatReadError, LookupError, TypeError, NotImplementedError, zlib.error) as error:
        raise ValueError(f"no GTcls.Segmentation as in SBD: {error}") from error
