"""What a layout's reader finds from names alone, before any photo or mask is opened."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from segreplay.datasets.classes import ClassInfo, name_key
from segreplay.datasets.folder import Folder
from segreplay.datasets.masks import MaskSource
from segreplay.errors import DatasetError

TRAIN = ("trainaug", "train", "training", "default")
VALIDATION = ("val", "valid", "validation")
TEST = ("test", "testing")


class Entry(NamedTuple):
    """`tags` are class ids."""

    id: str
    photo: Path
    mask: MaskSource | None
    tags: frozenset[int] = frozenset()


Split = Callable[[], list[Entry]]


@dataclass(frozen=True)
class Listing:
    """Splits are read on demand, so a fault in one that is not used stops nothing."""

    root: Path
    classes: tuple[ClassInfo, ...]
    photos: Folder
    splits: dict[str, Split]
    everything: Split

    def split(self, name: str | None, usual: tuple[str, ...]) -> list[Entry] | None:
        """The named split or, without a name, the first usual one that the dataset has."""
        if name is None:
            # COCO's splits carry a year, as in val2017.
            plain = {name_key(key).rstrip("0123456789"): key for key in sorted(self.splits, reverse=True)}
            return next((self.splits[plain[key]]() for key in usual if key in plain), None)
        spellings = {name_key(key): key for key in self.splits}
        if name_key(name) not in spellings:
            known = f"The splits are {', '.join(sorted(self.splits))}" if self.splits else "Leave the name unset"
            raise DatasetError(f"{self.root}: has no split {name}. {known}.")
        return self.splits[spellings[name_key(name)]]()

    def training(self, name: str | None, validation: list[Entry]) -> list[Entry]:
        """Without a training split, all that is in no validation or test split."""
        if (entries := self.split(name, TRAIN)) is not None:
            return entries
        others = [*validation, *(self.split(None, VALIDATION) or []), *(self.split(None, TEST) or [])]
        taken = {entry.photo for entry in others}
        return [entry for entry in self.everything() if entry.photo not in taken]
