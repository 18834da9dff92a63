"""COCO JSON: polygons and run-length masks, painted into one class map per photo."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from segreplay.datasets.class_list import OWN_LISTS, Label, check_names, classes_of, find_labels, match_labels
from segreplay.datasets.classes import ClassInfo, class_info
from segreplay.datasets.faults import Faults
from segreplay.datasets.folder import Folder
from segreplay.datasets.listing import Entry, Listing, Split, joined
from segreplay.datasets.masks import Mask
from segreplay.datasets.runs import Runs
from segreplay.datasets.sheets import read_text
from segreplay.errors import DatasetError
from segreplay.files import text_hash
from segreplay.images import MAX_PIXELS

MAX_JSON_BYTES = 1_000_000_000
_NAMES = re.compile(r"(instances|annotations|train|val|result|labels|[^.].*coco|coco).*", re.IGNORECASE)
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, OverflowError, RecursionError)


@dataclass(frozen=True)
class CocoMask:
    """`shapes` holds each object's class id and COCO segmentation; `legend` stands for the class ids."""

    path: Path
    image: dict[str, Any]
    shapes: list[tuple[int, Any]]
    legend: str

    @property
    def key(self) -> str:
        return f"{self.legend} {self.image['id']}"

    def read(self) -> Mask:
        from pycocotools import mask as rle

        try:
            width, height = int(self.image["width"]), int(self.image["height"])
            if min(width, height) < 1 or width * height > MAX_PIXELS:
                raise ValueError(f"{width}x{height} is not between 1 and {MAX_PIXELS:,} pixels")
            objects = [(_encoded(shape, width, height), class_id) for class_id, shape in self.shapes]
            labels = np.zeros((height, width), np.int16, order="F")
            # Large objects first, so that a cup on a table stays visible.
            for encoded, class_id in sorted(objects, key=lambda pair: -int(rle.area(pair[0]))):
                labels[rle.decode(encoded).view(bool)] = class_id
        except _MALFORMED as error:
            raise DatasetError(
                f"{self.path}: {self.image['file_name']} cannot be drawn ({error}). Export it again."
            ) from None
        return Mask(width, height, Runs.of(labels))


def read_coco(root: Path, faults: Faults) -> Listing | None:
    candidates = (path for at in ("", "*/") for path in root.glob(at + "*.[jJ][sS][oO][nN]"))
    files = sorted(path for path in candidates if _NAMES.fullmatch(path.stem))
    if not files:
        return None
    documents = {path: _load(path) for path in files}
    found = [label for _, labels in documents.values() for label in labels]
    check_names(found)
    classes = classes_of(find_labels(root, OWN_LISTS) or found)
    photos = Folder.of_photos(root)
    splits: dict[str, Split] = {
        _split_name(path, root): partial(_entries, path, *document, classes, photos, faults)
        for path, document in documents.items()
    }
    if len(splits) < len(files):
        raise DatasetError(f"{root}: several of {', '.join(map(str, files))} are the same split. Keep one.")
    return Listing(root, classes, photos, splits, partial(joined, splits.values()))


def _split_name(path: Path, root: Path) -> str:
    """From annotations/instances_val2017.json, or from valid/_annotations.coco.json."""
    if path.parent != root and path.parent.name.lower() != "annotations":
        return path.parent.name
    return re.sub(r"^(instances|annotations|coco)_|[_.]coco$", "", path.stem, flags=re.IGNORECASE)


def _load(path: Path) -> tuple[dict[str, Any], list[Label]]:
    try:
        document = json.loads(read_text(path, MAX_JSON_BYTES))
        categories = sorted(document["categories"], key=lambda category: category["id"])
        # Roboflow lists the project itself as a category, the parent of the real ones.
        parents = {row.get("supercategory") for row in categories if row.get("supercategory") != row["name"]}
        used = {row["category_id"] for row in document["annotations"]}
        categories = [row for row in categories if row["id"] in used or row["name"] not in parents]
        if len({row["id"] for row in categories}) < len(categories):
            raise DatasetError(f"{path}: several categories have the same id. Give each its own.")
        return document, [Label(str(path), class_info(row["name"]), row["id"]) for row in categories]
    except _MALFORMED as error:
        raise _not_coco(path, error) from None


def _entries(
    path: Path,
    document: dict[str, Any],
    labels: list[Label],
    classes: tuple[ClassInfo, ...],
    photos: Folder,
    faults: Faults,
) -> list[Entry]:
    ids = dict(zip((label.value for label in labels), match_labels(labels, classes), strict=True))
    legend = text_hash(list(ids.items()))
    split = _split_name(path, photos.root)
    shapes = defaultdict(list)
    entries = []
    try:
        images = {image["id"]: image for image in document["images"]}
        if len(images) < len(document["images"]):
            faults.add(f"{path}: several images have the same id. Give each its own.")
        for row in document["annotations"]:
            if row["category_id"] in ids and row["image_id"] in images:
                shapes[row["image_id"]].append((ids[row["category_id"]], row.get("segmentation")))
            else:
                faults.add(
                    f"{path}: an annotation has image {row['image_id']!r} and category "
                    f"{row['category_id']!r}, which are not both listed. Export it again."
                )
        for image_id, image in images.items():
            name = image["file_name"]
            places = (f"{split}/{name}", f"{split}/images/{name}", f"images/{name}", name)
            if own := next(filter(None, map(photos.find, places)), None):
                entries.append(Entry(photos.name(own), own, CocoMask(path, image, shapes[image_id], legend)))
            else:
                faults.add(f"{path}: no photo {name} in {photos.root}. Add it, or remove its entry.")
    except _MALFORMED as error:
        raise _not_coco(path, error) from None
    return entries


def _encoded(shape: Any, width: int, height: int) -> dict[str, Any]:
    """pycocotools trusts its input, so sizes and coordinates are checked here."""
    from pycocotools import mask as rle

    if not shape:
        raise ValueError("an object has a box but no polygon or mask")
    if isinstance(shape, dict):
        if list(shape["size"]) != [height, width]:
            raise ValueError(f"an object's size is {shape['size']}, not {[height, width]}")
        if isinstance(shape["counts"], str):
            if rle.encode(rle.decode(shape))["counts"].decode() != shape["counts"]:
                raise ValueError("an object's runs do not add up to the size of the photo")
            return shape
        if sum(shape["counts"]) != width * height:
            raise ValueError("an object's runs do not add up to the size of the photo")
        return rle.frPyObjects(shape, height, width)
    polygons = [np.array(points, float).reshape(-1, 2) for points in shape]
    if not all((np.abs(points) <= 10 * max(width, height)).all() for points in polygons):
        raise ValueError("a polygon lies far outside the photo")
    outlines = [points.ravel().tolist() for points in polygons if len(points) >= 3]
    if not outlines:
        return rle.frPyObjects({"size": [height, width], "counts": [width * height]}, height, width)
    return rle.merge(rle.frPyObjects(outlines, height, width))


def _not_coco(path: Path, error: Exception) -> DatasetError:
    return DatasetError(
        f"{path}: not COCO JSON with images, annotations and categories ({error!r}). Export it again."
    )
