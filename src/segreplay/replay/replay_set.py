"""What selection writes, and what training and the report read."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from segreplay.images import Photo
from segreplay.params.source import SourceParams
from segreplay.sources.table import candidate_photos
from segreplay.store import Store
from segreplay.tables import read_table


class Verdict(StrEnum):
    KEPT = "kept"
    TOPPED_UP = "topped_up"  # under the threshold, but replayed because its class was under the floor
    OVER_BUDGET = "over_budget"  # accepted, but its class was full
    NOT_FIRST = "not_first"  # accepted, but so was an earlier result of its query (`pick: first` only)
    REJECTED = "rejected"
    DUPLICATE = "duplicate"  # another row, of another query or class, speaks for this photo


# A row for each query, usable result and class of the query's source image. Score and threshold are
# null for `unfiltered`.
SELECTION = pa.schema(
    [
        pa.field("class_id", pa.int32(), nullable=False),
        pa.field("query", pa.string(), nullable=False),
        pa.field("rank", pa.int32(), nullable=False),
        pa.field("score", pa.float32()),
        pa.field("threshold", pa.float32()),
        pa.field("verdict", pa.string(), nullable=False),
        pa.field("sha256", pa.string(), nullable=False),
        pa.field("url", pa.string(), nullable=False),
        pa.field("title", pa.string()),
        pa.field("page", pa.string()),
        pa.field("author", pa.string()),
        pa.field("licence", pa.string()),
    ]
)
# The selection's rows that were kept or topped up: each photo once, by class, in the order picked.
REPLAY = SELECTION


class ReplayImage(NamedTuple):
    photo: Photo
    class_id: int


def replay_images(rows: pa.Table, source: SourceParams, store: Store) -> list[ReplayImage]:
    """The photos of some rows of a selection."""
    return list(map(ReplayImage, photos_of(rows, source, store), rows["class_id"].to_pylist(), strict=True))


def photos_of(rows: pa.Table, source: SourceParams, store: Store) -> list[Photo]:
    """The photos of some usable rows of a crawl or a selection."""
    return candidate_photos(rows["url"].to_pylist(), rows["sha256"].to_pylist(), source, store)


def read_replay(path: Path, source: SourceParams, store: Store) -> list[ReplayImage]:
    return replay_images(read_table(path, REPLAY), source, store)
