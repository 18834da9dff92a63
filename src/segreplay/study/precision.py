"""How many replayed photos really show their class. The labels are read here, never by the pipeline."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import dvc.api
import pyarrow as pa
import pyarrow.parquet as pq

from segreplay import layout
from segreplay.datasets.classes import name_key
from segreplay.datasets.sheets import read_sheet
from segreplay.images import SUFFIXES
from segreplay.study.project import Project

Labels = set[tuple[str, str]]


def read_labels(path: Path) -> Labels:
    """The (image, class) pairs of a CSV with those two columns. An image is a path under source.root."""
    rows = read_sheet(path, {"image": ("image",), "class": ("class",)}, ("image", "class"))
    return {_pair(row["image"], row["class"]) for _, row in rows}


def precision(replayed: Iterable[tuple[str, int]], classes: Sequence[str], labels: Labels) -> float | None:
    """The percentage of (url, class id) pairs that are true, or None when there are none."""
    true = [_pair(url, classes[class_id]) in labels for url, class_id in replayed]
    return 100 * sum(true) / len(true) if true else None


def last_step_precision(project: Project, ref: str, labels: Labels) -> float | None:
    classes = json.loads(project.read(ref, layout.PLOTS / "classes.json"))
    last = layout.step_file(layout.REPLAY, classes[-1]["learned_at"]).as_posix()
    data = dvc.api.read(last, repo=str(project.folder), rev=ref, mode="rb")
    rows = pq.ParquetFile(pa.BufferReader(data)).read(columns=["url", "class_id"]).to_pydict()
    replayed = zip(rows["url"], rows["class_id"], strict=True)
    return precision(replayed, [row["class"] for row in classes], labels)


def _pair(image: str, name: str) -> tuple[str, str]:
    stem, _, suffix = image.rpartition(".")
    return (stem if f".{suffix.lower()}" in SUFFIXES else image).casefold(), name_key(name)
