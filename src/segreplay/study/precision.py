"""How many replayed photos truly show their class. The labels never enter the pipeline."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

import dvc.api
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from segreplay import layout
from segreplay.datasets.classes import name_key
from segreplay.errors import DatasetError
from segreplay.study.project import Project

Labels = set[tuple[str, str]]


def read_labels(path: Path) -> Labels:
    """The (image, class) pairs of a CSV with those two columns. An image is a path under source.root."""
    try:
        rows = pd.read_csv(path, usecols=["image", "class"], dtype=str, keep_default_na=False)
    except ValueError as error:
        raise DatasetError(f"{path}: not a CSV with the columns image and class ({error}).") from error
    return {_pair(image, name) for image, name in zip(rows["image"], rows["class"], strict=True)}


def precision(replayed: Iterable[tuple[str, int]], classes: Sequence[str], labels: Labels) -> float | None:
    """The percentage of (url, class id) pairs that are true, or None when there are none."""
    true = [_pair(url, classes[class_id]) in labels for url, class_id in replayed]
    return 100 * sum(true) / len(true) if true else None


def last_step_precision(project: Project, ref: str, labels: Labels) -> float | None:
    classes = json.loads(project.read(ref, layout.PLOTS / "classes.json"))
    last = layout.replay(classes[-1]["learned_at"]).as_posix()
    data = dvc.api.read(last, repo=str(project.folder), rev=ref, mode="rb")
    rows = pq.read_table(pa.BufferReader(data), columns=["url", "class_id"]).to_pydict()
    return precision(
        zip(rows["url"], rows["class_id"], strict=True), [row["class"] for row in classes], labels
    )


def _pair(image: str, name: str) -> tuple[str, str]:
    return str(PurePosixPath(image.strip()).with_suffix("")) if image.strip() else "", name_key(name)
