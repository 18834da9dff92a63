"""All that one step may know of the dataset, and its file."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa

from segreplay.datasets.classes import ClassInfo
from segreplay.datasets.runs import Runs
from segreplay.images import Photo
from segreplay.tables import read_header, read_table, write_table

IGNORE = -1

Supervision = Literal["masks", "tags", "names"]

STEP = pa.schema(
    [
        pa.field("id", pa.string(), nullable=False),
        pa.field("path", pa.string(), nullable=False),
        pa.field("sha256", pa.string(), nullable=False),
        pa.field("width", pa.int32(), nullable=False),
        pa.field("height", pa.int32(), nullable=False),
        pa.field("classes", pa.list_(pa.int16()), nullable=False),
        pa.field("mask", pa.large_binary()),  # null in a step without masks
    ]
)


@dataclass(frozen=True)
class Example:
    """A photo at its upright size, the classes labelled in it at this step, and its `pack_labels`."""

    id: str
    photo: Photo
    width: int
    height: int
    classes: tuple[int, ...]
    mask: bytes | None = field(default=None, repr=False)


@dataclass(frozen=True)
class StepData:
    """`classes` are the channels after this step, background first; the first `n_old` were known before."""

    number: int
    classes: tuple[ClassInfo, ...]
    n_old: int
    supervision: Supervision
    protocol: str
    examples: tuple[Example, ...] = field(repr=False)

    def labels(self, example: Example) -> np.ndarray:
        """(H, W) int16: a channel number or IGNORE for each pixel, as the protocol labels it."""
        if example.mask is None:
            raise ValueError(f"{example.id} has no mask at step {self.number}, which has {self.supervision}")
        values, lengths = Runs.unpack(example.mask)
        return np.repeat(values.astype(np.int16), lengths).reshape(example.height, example.width)


def pack_labels(labels: np.ndarray) -> bytes:
    """An example's `mask`, from (H, W) channel numbers and IGNORE."""
    return Runs.of(labels).pack()


def write_step(path: Path, step: StepData, root: Path) -> None:
    """Photos under `root` are named relative to it, so the file is the same wherever the dataset lies."""
    rows = [
        {**vars(example), "path": _relative(example.photo.path, root), "sha256": example.photo.sha256}
        for example in step.examples
    ]
    header = {**vars(step), "classes": [asdict(info) for info in step.classes]}
    del header["examples"]
    write_table(path, pa.Table.from_pylist(rows, STEP), header)


def read_step(path: Path, root: Path) -> StepData:
    header = read_header(path)
    classes = tuple(ClassInfo(**info) for info in header.pop("classes"))
    examples = tuple(
        Example(
            row["id"],
            Photo(root / row["path"], row["sha256"]),
            row["width"],
            row["height"],
            tuple(row["classes"]),
            row["mask"],
        )
        for row in read_table(path, STEP).to_pylist()
    )
    return StepData(classes=classes, examples=examples, **header)


def _relative(path: Path, root: Path) -> str:
    path, root = path.absolute(), root.absolute()
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()
