"""Datasets with a mask file per photo: VOC and the exports shaped like it, and plain folders."""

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
    voc_labels,
)
from segreplay.datasets.classes import ClassInfo, name_key
from segreplay.datasets.faults import Faults
from segreplay.datasets.folder import Folder, subfolder, subfolders
from segreplay.datasets.listing import TEST, TRAIN, VALIDATION, Entry, Listing, Split
from segreplay.datasets.masks import ARRAY_SUFFIXES, MaskFile
from segreplay.datasets.sheets import read_lines
from segreplay.errors import DatasetError
from segreplay.images import list_photos

_PHOTO_FOLDERS = ("images", "imgs", "img", "photos")
_MASK_FOLDERS = ("masks", "labels", "annotations")


@dataclass(frozen=True)
class _Pairs:
    """Photos and their masks. Where several folders have a photo's mask, the first wins."""

    photos: Folder
    masks: Sequence[Folder]
    legend: Legend
    faults: Faults
    prefix: str = ""

    def listed(self, *lists: Path) -> list[Entry]:
        return self._entries((f"{path}, row {row}", line) for path in lists for row, line in read_lines(path))

    def present(self, within: str = "") -> list[Entry]:
        """A pair for each mask. Photos without one are unlabelled, or labelled by tags."""
        names = ((str(path), folder.name(path)) for folder in self.masks for path in folder.paths)
        return self._entries((where, name) for where, name in names if name.startswith(within))

    def _entries(self, names: Iterable[tuple[str, str]]) -> list[Entry]:
        entries: dict[Path, Entry] = {}
        for where, name in names:
            try:
                entry = self._entry(name)
                entries.setdefault(entry.photo, entry)
            except DatasetError as error:
                self.faults.add(f"{where}: {error}")
        return list(entries.values())

    def _entry(self, name: str) -> Entry:
        # Lists in the style of DeepLab's give the photo's path and then the mask's.
        spellings = (name, name.removesuffix("_mask"), *(name.split()[:1] if name.count("/") > 1 else ()))
        photo = next(filter(None, map(self.photos.find, spellings)), None)
        if photo is None:
            raise DatasetError(f"no photo {name} in {self.photos.root}. Add it, or remove what names it.")
        name = self.photos.name(photo)
        masks = (folder.find(name) or folder.find(f"{name}_mask") for folder in self.masks)
        mask = next(filter(None, masks), None)
        if mask is None:
            raise DatasetError(f"no mask for {name} in {self.masks[0].root}. Add it, or remove this row.")
        return Entry(self.prefix + name, photo, MaskFile(mask, self.legend))


def read_voc(root: Path, faults: Faults) -> Listing | None:
    """Also CVAT's `Segmentation mask` and `PASCAL VOC` exports, and the output of labelme2voc."""
    home = voc.find_voc(root)
    if home is None:
        return None
    masks = [_mask_folder(folder) for folder in voc.mask_folders(home)]
    if not masks or not (home / "JPEGImages").is_dir():
        raise DatasetError(
            f"{home}: the VOC layout needs photos in JPEGImages and masks in SegmentationClass. "
            "Add the folder that is missing; in CVAT, export with `Save images` on."
        )
    classes, legend = _classes(home, voc_labels())
    pairs = _Pairs(Folder.of_photos(home / "JPEGImages"), masks, legend, faults)
    splits: dict[str, Split] = {name: partial(pairs.listed, path) for name, path in voc.split_lists(home).items()}
    if voc.is_augmented(home) and "trainaug" not in map(name_key, splits):
        lists = voc.augmented_lists(home)
        splits["train_aug"] = partial(pairs.listed, *lists) if lists else pairs.present
    return Listing(home, classes, pairs.photos, splits, pairs.present)


def read_plain(root: Path, faults: Faults) -> Listing | None:
    """`images` beside `masks`, with splits as subfolders of both, as folders above both, or as lists."""
    homes = {
        home: (photos, masks)
        for home in (root, *subfolders(root))
        if (photos := subfolder(home, *_PHOTO_FOLDERS)) and (masks := subfolder(home, *_MASK_FOLDERS))
    }
    if not homes:
        return None
    classes, legend = _classes(root, None)

    def pairs_in(home: Path, prefix: str) -> _Pairs:
        photos, masks = homes[home]
        return _Pairs(Folder.of_photos(photos), [_mask_folder(masks)], legend, faults, prefix)

    if root in homes:
        pairs = pairs_in(root, "")
        names = [folder.name for folder in subfolders(homes[root][1])]
        splits: dict[str, Split] = {name: partial(pairs.present, f"{name}/") for name in names}
        for path in sorted(root.glob("*.txt")):
            if name_key(path.stem).startswith((*TRAIN, *VALIDATION, *TEST)):
                splits[path.stem] = partial(pairs.listed, path)
        return Listing(root, classes, pairs.photos, splits, pairs.present)
    parts = {home.name: pairs_in(home, f"{home.name}/") for home in homes}
    return Listing(
        root,
        classes,
        Folder(root, (path for part in parts.values() for path in part.photos.paths)),
        {name: part.present for name, part in parts.items()},
        lambda: [entry for part in parts.values() for entry in part.present()],
    )


def read_labelme(root: Path, faults: Faults) -> Listing | None:
    """The folders of labelme_export_json: each has one photo, and numbers the classes in its own way."""
    lists = {path.parent: read_labels(path) for path in sorted(root.glob("*/label_names.txt"))}
    if not lists:
        return None
    found = sorted((label for labels in lists.values() for label in labels), key=lambda label: label.info.name)
    classes = classes_of(find_labels(root, OWN_LISTS + EXPORT_LISTS) or found)
    entries = [
        Entry(home.name, home / "img.png", MaskFile(home / "label.png", make_legend(labels, classes)))
        for home, labels in lists.items()
    ]
    return Listing(root, classes, Folder(root, (entry.photo for entry in entries)), {}, entries.copy)


def _classes(root: Path, unlisted: list[Label] | None) -> tuple[tuple[ClassInfo, ...], Legend]:
    """An export's list says what the masks hold; the user's own sets the order and adds synonyms."""
    own = find_labels(root, OWN_LISTS)
    in_masks = find_labels(root, EXPORT_LISTS) or own or unlisted
    if in_masks is None:
        raise DatasetError(f"{root}: has no class list. Add classes.txt with the names of values 1, 2, ... in order.")
    classes = classes_of(own or in_masks)
    return classes, make_legend(in_masks, classes)


def _mask_folder(root: Path) -> Folder:
    arrays = (path for suffix in ARRAY_SUFFIXES for path in root.rglob(f"[!.]*{suffix}"))
    return Folder(root, list_photos(root) or sorted(arrays))
