"""Image-level labels: tags.csv, and a folder of photos per class under tags/."""

import re
from collections import defaultdict
from pathlib import Path

from segreplay.datasets.class_list import class_ids
from segreplay.datasets.classes import name_key, nearest_name
from segreplay.datasets.faults import Faults
from segreplay.datasets.folder import subfolder, subfolders
from segreplay.datasets.listing import Entry, Listing
from segreplay.datasets.sheets import read_sheet
from segreplay.errors import DatasetError
from segreplay.images import list_photos

_COLUMNS = {
    "image": ("image", "image id", "image name", "photo", "file", "filename", "path"),
    "class": ("class", "classes", "class name", "tag", "tags", "label", "labels"),
}


def read_tags(listing: Listing, faults: Faults) -> list[Entry]:
    """An entry without a mask for each tagged photo."""
    ids = class_ids(listing.classes)
    tags: dict[tuple[str, Path], set[int]] = defaultdict(set)

    def classes_in(cell: str) -> set[int]:
        names = (
            [cell] if name_key(cell) in ids else [name for name in re.split("[|;,]", cell) if name.strip()]
        )
        for name in names:
            if name_key(name) not in ids:
                raise DatasetError(
                    f"{name.strip()!r} is no class. The nearest is {nearest_name(name, listing.classes)}; "
                    "correct the name, or add the class to the class list."
                )
        return {ids[name_key(name)] for name in names if ids[name_key(name)] > 0}

    for sheet in sorted(path for path in listing.root.iterdir() if path.name.lower() == "tags.csv"):
        for row, cells in read_sheet(sheet, _COLUMNS, ("image", "class")):
            try:
                classes = classes_in(cells["class"])
                if (photo := listing.photos.find(cells["image"])) is None:
                    raise DatasetError(
                        f"no photo {cells['image']!r} in {listing.photos.root}. Add it, or remove this row."
                    )
                tags[listing.photos.name(photo), photo] |= classes
            except DatasetError as error:
                faults.add(f"{sheet}, row {row}: {error}")
    home = subfolder(listing.root, "tags")
    for folder in subfolders(home) if home else ():
        try:
            classes = classes_in(folder.name)
            for photo in list_photos(folder):
                tags[photo.relative_to(listing.root).with_suffix("").as_posix(), photo] |= classes
        except DatasetError as error:
            faults.add(f"{folder}: {error}")
    return [Entry(name, photo, None, frozenset(found)) for (name, photo), found in tags.items() if found]
