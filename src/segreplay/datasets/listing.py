"""What a layout's reader finds from names alone, before any photo or mask is opened."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from segreplay.datasets.class_list import Label
from segreplay.datasets.classes import ClassInfo, name_key
from segreplay.datasets.folder import Folder
from segreplay.datasets.masks import MaskSource
from segreplay.errors import DatasetError

TRAIN = ("trainaug", "train", "training", "default")
VALIDATION = ("val", "valid", "validation")


class Entry(NamedTuple):
    """`tags` are class ids."""

    id: str
    photo: Path
    mask: MaskSource | None
    tags: frozenset[int] = frozenset()


Split = Callable[[], list[Entry]]


def joined(splits: Iterable[Split]) -> list[Entry]:
    return [entry for read in splits for entry in read()]


@dataclass(frozen=True)
class Listing:
    """Splits are read on demand, so a fault in one that is not used stops nothing.

    `unnumbered` is the class list, if it does not say whether its first row is 0 or 1.
    """

    root: Path
    classes: tuple[ClassInfo, ...]
    photos: Folder
    splits: dict[str, Split]
    everything: Split
    unnumbered: Sequence[Label] = ()

    def split(self, name: str | None, usual: tuple[str, ...]) -> list[Entry] | None:
        """The named split or, without a name, the first usual one that the dataset has."""
        splits = {"all": self.everything} | {name_key(key): read for key, read in self.splits.items()}
        if name is not None:
            if name_key(name) not in splits:
                known = ", ".join([*sorted(self.splits), "all"])
                raise DatasetError(f"{self.root}: has no split {name}. Choose among {known}.")
            return splits[name_key(name)]()
        for key in usual:
            if key in splits:
                return splits[key]()
            # COCO's splits carry a year, as in val2017.
            dated = [other for other in splits if other.rstrip("0123456789") == key]
            if len(dated) > 1:
                raise DatasetError(
                    f"{self.root}: the split could be {' or '.join(sorted(dated))}. Keep one, or choose "
                    "with dataset.train_split and dataset.val_split."
                )
            if dated:
                return splits[dated[0]]()
        return None

    def training(self, name: str | None) -> list[Entry]:
        """Without a training split, all that is in no validation or test split."""
        if (entries := self.split(name, TRAIN)) is not None:
            return entries
        others = (read for key, read in self.splits.items() if name_key(key).startswith(("val", "test")))
        taken = {entry.photo for entry in joined(others)}
        return [entry for entry in self.everything() if entry.photo not in taken]
