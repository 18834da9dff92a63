"""Class lists, and the legend that says which mask value or colour is which class."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from segreplay.datasets.classes import BACKGROUND, ClassInfo, class_info, name_key, voc_classes
from segreplay.datasets.palette import palette
from segreplay.datasets.sheets import read_lines, read_sheet
from segreplay.datasets.steps import IGNORE
from segreplay.errors import DatasetError
from segreplay.files import text_hash

MAX_CLASSES = 10_000

# The export's own list comes first: it says what the masks hold, whatever a classes.csv beside it says.
EXPORT_LISTS = ("labelmap.txt", "class_names.txt", "labels.txt")
OWN_LISTS = ("classes.csv", "classes.txt")

_SPECIAL = {"background": 0, "bg": 0, "ignore": IGNORE, "ignored": IGNORE, "void": IGNORE}
_NUMBERED = (r"(?P<id>-1|\d+)[\s,;:=]+(?P<name>.+)", r"(?P<name>.+?) *[\t,;:=]\s*(?P<id>-1|\d+)")
_COLUMNS = {
    "name": ("name", "class", "class name", "label"),
    "synonyms": ("synonyms", "synonym"),
    "id": ("id", "value", "index", "class id"),
    "colour": ("colour", "color", "rgb"),
}


class Label(NamedTuple):
    """A row of a class list. `where` is its file and row; a colour is 0xRRGGBB."""

    where: str
    info: ClassInfo
    value: int | None = None
    colour: int | None = None


@dataclass(frozen=True)
class Legend:
    """From a mask's values, and from its colours, to the dataset's class ids and IGNORE."""

    values: dict[int, int]
    colours: dict[int, int]
    has_own_colours: bool

    @cached_property
    def key(self) -> str:
        return text_hash(self.values, self.colours, self.has_own_colours)


def find_labels(folder: Path, names: Sequence[str]) -> list[Label] | None:
    """The first of those lists that the folder has."""
    present = {path.name.lower(): path for path in folder.iterdir()}
    return next((read_labels(present[name]) for name in names if name in present), None)


def read_labels(path: Path) -> list[Label]:
    if path.suffix.lower() == ".csv":
        labels = [_from_row(f"{path}, row {n}", row) for n, row in read_sheet(path, _COLUMNS, ("name",))]
    elif path.name.lower() == "labelmap.txt":
        labels = [_from_label_map(f"{path}, row {number}", line) for number, line in read_lines(path)]
    else:
        labels = _from_names({f"{path}, row {number}": line for number, line in read_lines(path)})
    if not labels:
        raise DatasetError(f"{path}: lists no class. Give each class a row.")
    check_names(labels)
    _refuse_repeats("name", [(label, name_key(label.info.name)) for label in labels])
    return labels


def check_names(labels: Sequence[Label]) -> None:
    for where, info, *_ in labels:
        if not name_key(info.name) or re.search(r"[\x00-\x1f]", info.name):
            raise DatasetError(f"{where}: {info.name!r} is no class name. Write one in plain text.")


def voc_labels() -> list[Label]:
    return [Label("VOC's classes", info) for info in voc_classes()]


def classes_of(labels: Sequence[Label]) -> tuple[ClassInfo, ...]:
    """The background, then each class once, in the list's order."""
    classes = {name_key(label.info.name): label.info for label in labels}
    if len(classes) > MAX_CLASSES:
        raise DatasetError(f"{labels[-1].where}: over the limit of {MAX_CLASSES:,} classes. List fewer.")
    return (BACKGROUND, *(info for key, info in classes.items() if key not in _SPECIAL))


def class_ids(classes: Sequence[ClassInfo]) -> dict[str, int]:
    """By `name_key`, with the names that tools give to the background and to ignored pixels."""
    return {**{name_key(info.name): number for number, info in enumerate(classes)}, **_SPECIAL}


def match_labels(labels: Sequence[Label], classes: Sequence[ClassInfo]) -> list[int]:
    """Each label's class id, by name."""
    ids = class_ids(classes)
    for label in labels:
        if name_key(label.info.name) not in ids:
            raise DatasetError(f"{label.where}: {label.info.name} is not in the class list. Add it there.")
    return [ids[name_key(label.info.name)] for label in labels]


def make_legend(labels: Sequence[Label], classes: Sequence[ClassInfo]) -> Legend:
    """Rows without an id are numbered in order, and rows without a colour have VOC's for their id."""
    # labelme gives `__ignore__` the value -1, and no place in the numbering.
    labels = [label for label in labels if label.info.name != "__ignore__" or label.value is not None]
    targets = dict(zip(labels, match_labels(labels, classes), strict=True))
    own_colours = any(label.colour is not None for label in labels)
    for label in labels[1:]:
        if targets[label] == 0 and label.value is None and not own_colours:
            raise DatasetError(
                f"{label.where}: the background is not the first row, so the mask values are unclear. "
                "Move it up, remove any title above it, or give each class its id, as in `0 background`."
            )
    numbered = enumerate(labels, int(starts_at_one(labels)))
    values = [(label, number if label.value is None else label.value) for number, label in numbered]
    usual = as_colours(palette(max([255, *(value for _, value in values)]) + 1)).tolist()
    colours = [(row, usual[n] if row.colour is None else row.colour) for row, n in values if n >= 0]
    _refuse_repeats("id", values)
    _refuse_repeats("colour", colours)
    return Legend(
        {0: 0, 255: IGNORE, 65535: IGNORE, -1: IGNORE} | {value: targets[row] for row, value in values},
        {0: 0, usual[255]: IGNORE} | {colour: targets[row] for row, colour in colours},
        own_colours,
    )


def as_colours(rgb: np.ndarray) -> np.ndarray:
    """(N, 3) channels as (N,) 0xRRGGBB."""
    return rgb @ [1 << 16, 1 << 8, 1]


def starts_at_one(labels: Sequence[Label]) -> bool:
    """Whether the list leaves 0 to a background that it does not mention."""
    special = [_SPECIAL.get(name_key(label.info.name)) for label in labels]
    return 0 not in special and special[:1] != [IGNORE]


def _from_names(lines: dict[str, str]) -> list[Label]:
    """A name to a line, or every name with its id, as in `1 cat` or `cat: 1`."""
    for pattern in _NUMBERED:
        rows = {where: match for where, line in lines.items() if (match := re.fullmatch(pattern, line))}
        if len(rows) == len(lines):
            return [_from_row(where, match.groupdict()) for where, match in rows.items()]
    return [_from_row(where, {"name": line}) for where, line in lines.items()]


def _from_label_map(where: str, line: str) -> Label:
    """CVAT writes `name:R,G,B:parts:actions`; the name may hold colons too."""
    match = re.match(r"(.+?)\s*:\s*(\d+[\s,;]+\d+[\s,;]+\d+)\s*(:|$)|([^:]+):\s*:", line)
    if not match:
        raise DatasetError(f"{where}: {line!r} is no label. Write it as name:R,G,B::")
    return Label(where, class_info(match[1] or match[4]), colour=_colour(where, match[2] or ""))


def _from_row(where: str, row: dict[str, str]) -> Label:
    synonyms = tuple(filter(None, (word.strip() for word in re.split("[|;,]", row.get("synonyms", "")))))
    info = ClassInfo(row["name"], synonyms) if synonyms else class_info(row["name"])
    value = None
    if "id" in row:
        match = re.fullmatch(r"(-1|\d{1,5})(\.0)?", row["id"])
        if not match or (value := int(match[1])) > 65535:
            raise DatasetError(f"{where}: the id is {row['id']!r}. Use a whole number from 0 to 65535.")
    return Label(where, info, value, _colour(where, row.get("colour", "")))


def _colour(where: str, text: str) -> int | None:
    if not text:
        return None
    if re.fullmatch(r"#[0-9a-fA-F]{6}", text):
        return int(text[1:], 16)
    match = re.fullmatch(r"\(?(\d{1,3})[\s,;]+(\d{1,3})[\s,;]+(\d{1,3})\)?", text)
    if not match or max(map(int, match.groups())) > 255:
        raise DatasetError(f"{where}: the colour is {text!r}. Write it as #RRGGBB, or as R G B up to 255.")
    return int.from_bytes(bytes(map(int, match.groups())))


def _refuse_repeats(what: str, keyed: Sequence[tuple[Label, object]]) -> None:
    first: dict[object, Label] = {}
    for label, key in keyed:
        if (other := first.setdefault(key, label)) is not label:
            raise DatasetError(
                f"{label.where}: {label.info.name} has the same {what} as {other.info.name} above. "
                f"Give each class its own {what}."
            )
