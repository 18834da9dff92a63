"""Datasets with a mask file per photo: VOC and the exports shaped like it, and plain folders."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from segreplay.datasets import voc
from segreplay.datasets.class_list import (
    EXPORT_LISTS,
    OWN_LISTS,
    Label,
    Legend,
    classes_of,
    find_labels,
    make_legend,
    read_labels,
    starts_at_one,
    voc_labels,
)
from segreplay.datasets.classes import ClassInfo, name_key
from segreplay.datasets.faults import Faults
from segreplay.datasets.folder import Folder, subfolder, subfolders
from segreplay.datasets.listing import Entry, Listing, Split, joined
from segreplay.datasets.masks import ARRAY_SUFFIXES, MaskFile
from segreplay.datasets.sheets import read_lines
from segreplay.errors import DatasetError
from segreplay.images import list_photos

_PHOTO_FOLDERS = ("images", "imgs", "img", "photos")
_MASK_FOLDERS = ("masks", "labels", "annotations")


@dataclass(frozen=True)
class _Pairs:
    """Photos and their masks. Where several folders have a file, the first wins."""

    photos: Sequence[Folder]
    masks: Sequence[Folder]
    legend: Legend
    faults: Faults
    prefix: str = ""

    def listed(self, *lists: Path) -> list[Entry]:
        rows = ((f"{path}, row {row}", line) for path in lists for row, line in read_lines(path))
        return self._entries(rows, "remove this row")

    def present(self, within: str = "") -> list[Entry]:
        """A pair for each mask. Photos without one are unlabelled, or labelled by tags."""
        names = ((str(path), folder.name(path)) for folder in self.masks for path in folder.paths)
        return self._entries(((at, name) for at, name in names if name.startswith(within)), "remove the mask")

    def _entries(self, lines: Iterable[tuple[str, str]], remedy: str) -> list[Entry]:
        entries: dict[Path, Entry] = {}
        for where, line in lines:
            try:
                for name, photo in self._photos_in(line, remedy):
                    mask = MaskFile(self._mask(name), self.legend)
                    entries.setdefault(photo, Entry(self.prefix + name, photo, mask))
            except DatasetError as error:
                self.faults.add(f"{where}: {error}")
        return list(entries.values())

    def _photos_in(self, line: str, remedy: str) -> list[tuple[str, Path]]:
        """A line names one photo, or several. DeepLab's lists name it twice: by its path and its mask's."""
        for separator in (None, "[,;\t]", r"[,;\s]"):
            cells = [cell.strip('" ') for cell in re.split(separator, line)] if separator else [line]
            found = [self._photo(cell) for cell in cells if cell]
            if all(found):
                return list(filter(None, found))
        raise DatasetError(f"no photo {line!r} in {self.photos[0].root}. Add it, or {remedy}.")

    def _photo(self, name: str) -> tuple[str, Path] | None:
        for folder in self.photos:
            if path := folder.find(name) or folder.find(re.sub(r"_mask(\.\w+)?$", "", name)):
                return folder.name(path), path
        return None

    def _mask(self, name: str) -> Path:
        for folder in self.masks:
            if path := folder.find(name) or folder.find(f"{name}_mask"):
                return path
        raise DatasetError(f"no mask for {name} in {self.masks[0].root}. Add it, or remove this row.")


def read_voc(root: Path, faults: Faults) -> Listing | None:
    """Also CVAT's `Segmentation mask` and `PASCAL VOC` exports, and the output of labelme2voc."""
    home = voc.find_voc(root)
    if home is None:
        return None
    if not voc.photo_folders(home):
        raise DatasetError(
            f"{home}: has masks, but no folder JPEGImages with their photos. "
            "Add it; in CVAT, export with `Save images` on."
        )
    classes, legend, unnumbered = _classes(home, voc_labels())
    photos = [Folder.of_photos(folder) for folder in voc.photo_folders(home)]
    pairs = _Pairs(photos, [_mask_folder(folder) for folder in voc.mask_folders(home)], legend, faults)
    splits: dict[str, Split] = {
        name: partial(pairs.listed, path) for name, path in voc.split_lists(home).items()
    }
    if voc.is_augmented(home) and "trainaug" not in map(name_key, splits):
        lists = voc.augmented_lists(home)
        splits["train_aug"] = partial(pairs.listed, *lists) if lists else pairs.present
    return Listing(home, classes, photos[0], splits, pairs.present, unnumbered)


def read_plain(root: Path, faults: Faults) -> Listing | None:
    """`images` beside `masks`, with splits as subfolders of both, as folders above both, or as lists."""
    homes = {home: found for home in (root, *subfolders(root)) if (found := _photos_and_masks(home))}
    if not homes:
        return None
    classes, legend, unnumbered = _classes(root, None)
    if root in homes:
        photos, masks = homes[root]
        pairs = _Pairs([photos], [masks], legend, faults)
        splits: dict[str, Split] = {
            folder.name: partial(pairs.present, f"{folder.name}/") for folder in subfolders(masks.root)
        }
        for path in sorted(root.glob("*.[tT][xX][tT]")):
            if name_key(path.stem).startswith(("train", "val", "test")):
                splits[path.stem] = partial(pairs.listed, path)
        return Listing(root, classes, photos, splits, pairs.present, unnumbered)
    parts: dict[str, Split] = {
        home.name: _Pairs([photos], [masks], legend, faults, f"{home.name}/").present
        for home, (photos, masks) in homes.items()
    }
    everywhere = Folder(root, (path for photos, _ in homes.values() for path in photos.paths))
    return Listing(root, classes, everywhere, parts, partial(joined, parts.values()), unnumbered)


def read_labelme(root: Path, faults: Faults) -> Listing | None:
    """The folders of labelme_export_json: each has one photo, and numbers the classes in its own way."""
    lists = {path.parent: read_labels(path) for path in sorted(root.glob("*/label_names.txt"))}
    if not lists:
        return None
    found = sorted(
        (label for labels in lists.values() for label in labels), key=lambda label: label.info.name
    )
    classes = classes_of(find_labels(root, OWN_LISTS + EXPORT_LISTS) or found)
    entries = [
        Entry(home.name, home / "img.png", MaskFile(home / "label.png", make_legend(labels, classes)))
        for home, labels in lists.items()
    ]
    return Listing(root, classes, Folder(root, (entry.photo for entry in entries)), {}, entries.copy)


def _classes(root: Path, unlisted: list[Label] | None) -> tuple[tuple[ClassInfo, ...], Legend, list[Label]]:
    """The classes, the legend and the list if its numbering is assumed.

    An export's list says what the masks hold; the user's own sets the order and adds synonyms.
    """
    own = find_labels(root, OWN_LISTS)
    in_masks = find_labels(root, EXPORT_LISTS) or own or unlisted
    if in_masks is None:
        raise DatasetError(
            f"{root}: has no class list. Add classes.txt with the names of mask values 0, 1, 2, ... in order."
        )
    classes = classes_of(own or in_masks)
    stated = any(label.value is not None or label.colour is not None for label in in_masks)
    assumed = in_masks is not unlisted and not stated and starts_at_one(in_masks)
    return classes, make_legend(in_masks, classes), in_masks if assumed else []


def _photos_and_masks(home: Path) -> tuple[Folder, Folder] | None:
    photos, masks = subfolder(home, *_PHOTO_FOLDERS), subfolder(home, *_MASK_FOLDERS)
    if not photos or not masks or any(masks.glob("instances*.json")):
        return None
    files = _mask_folder(masks)
    return (Folder.of_photos(photos), files) if files.paths else None


def _mask_folder(root: Path) -> Folder:
    arrays = (path for suffix in ARRAY_SUFFIXES for path in root.rglob(f"[!.]*{suffix}"))
    return Folder(root, list_photos(root) or sorted(arrays))
