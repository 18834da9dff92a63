"""A dataset folder of any layout, read into checked training and validation records."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

from segreplay.datasets.class_list import match_labels
from segreplay.datasets.classes import ClassInfo
from segreplay.datasets.coco import read_coco
from segreplay.datasets.faults import Faults
from segreplay.datasets.listing import VALIDATION, Listing
from segreplay.datasets.mask_folders import read_labelme, read_plain, read_voc
from segreplay.datasets.scan import Record, scan
from segreplay.datasets.tags import read_tags
from segreplay.errors import DatasetError
from segreplay.params.dataset import DatasetParams
from segreplay.progress import say
from segreplay.store import Store


@dataclass(frozen=True)
class Dataset:
    """Class ids are positions in `classes`, which has the background first and the dataset's own order."""

    root: Path
    classes: tuple[ClassInfo, ...]
    training: list[Record]
    validation: list[Record]
    also_in_validation: int


def read_dataset(params: DatasetParams, store: Store, validation_only: bool = False) -> Dataset:
    faults = Faults()
    listing = _recognise(params.root, faults)
    listed = listing.split(params.val_split, VALIDATION)
    entries = listed or []
    whole = listed is None or not validation_only
    if whole:
        entries = [*entries, *listing.training(params.train_split), *read_tags(listing, faults)]
    usual: set[Path] = set()
    if whole and params.val_split and not params.train_split and "val" in listing.splits:
        # Scoring on another split must not let `val` into training, as SBD's lists would.
        usual = {entry.photo for entry in listing.splits["val"]()}
    records = scan(entries, store, faults)
    if whole:
        _check_numbering(listing, records)
        if unused := len(set(listing.photos.paths) - {entry.photo for entry in entries}):
            say(f"{unused:,} photos of {params.root} are unused: without a label, or in another split.")
    validation, training = records[: len(listed or [])], _merged(records[len(listed or []) :])
    if listed is None:
        validation = _held_out(training, params.val_fraction)
        say(f"{params.root} has no validation split, so {len(validation):,} images are held out as one.")
    held = {record.photo.sha256 for record in validation}
    kept = [
        record for record in training if record.photo.sha256 not in held and record.photo.path not in usual
    ]
    overlap = 0 if listed is None else len(training) - len(kept)
    if overlap:
        say(f"{overlap:,} training images are also in the validation split, and are left out of training.")
    classes = listing.classes if params.synonyms else tuple(ClassInfo(info.name) for info in listing.classes)
    return Dataset(params.root, classes, _by_id(kept), _by_id(validation), overlap)


def _recognise(root: Path, faults: Faults) -> Listing:
    if not root.is_dir():
        raise DatasetError(f"{root}: no such folder. Give the folder that holds the dataset.")
    for reader in (read_voc, read_plain, read_labelme, read_coco):
        if listing := reader(root, faults):
            return listing
    raise DatasetError(
        f"{root}: holds no dataset. It needs JPEGImages and SegmentationClass (VOC, CVAT, labelme), "
        "images and masks with a classes.txt, or photos with annotations/instances_train.json (COCO)."
    )


def _check_numbering(listing: Listing, records: list[Record]) -> None:
    """If the masks number the list's rows from 0, every class is read as the one before it."""
    if not listing.unnumbered:
        return
    seen = set().union(*(record.drawn | record.tags for record in records))
    *before, last = match_labels(listing.unnumbered[-2:], listing.classes)
    if last > 0 and last not in seen and seen.issuperset(before):
        first, final = listing.unnumbered[0], listing.unnumbered[-1]
        raise DatasetError(
            f"{final.where}: no mask has the value {len(listing.unnumbered)} of {final.info.name}. If "
            f"{first.info.name} is 1, add a first row `background`. Otherwise give each class its id: "
            f"`0 {first.info.name}` or `255 {final.info.name}` in classes.txt, or a column id in classes.csv."
        )


def _merged(records: list[Record]) -> list[Record]:
    """Tags join the record that has the same photo, as when it lies in the folders of two classes."""
    merged: list[Record] = []
    first: dict[str, int] = {}
    for record in records:
        position = first.setdefault(record.photo.sha256, len(merged))
        if record.mask or position == len(merged):
            merged.append(record)
        else:
            merged[position] = merged[position]._replace(tags=merged[position].tags | record.tags)
    return merged


def _held_out(records: list[Record], fraction: float) -> list[Record]:
    """A share of the photos of each class, chosen by content, so that renaming files changes nothing."""
    masked = {record.photo.sha256: record for record in records if record.mask}
    frequency = Counter(class_id for record in masked.values() for class_id in record.drawn)
    groups = defaultdict(list)
    for _, record in sorted(masked.items()):
        rarest = min(record.drawn, key=lambda class_id: (frequency[class_id], class_id), default=0)
        groups[rarest].append(record)
    shares = (group[: min(len(group) - 1, max(1, round(fraction * len(group))))] for group in groups.values())
    return [record for share in shares for record in share]


def _by_id(records: list[Record]) -> list[Record]:
    """The order of a list's rows must not change a run."""
    return sorted(records, key=lambda record: (record.id, record.photo.sha256))
