"""The embed stage's output: unit CLIP vectors of photos and captions.

Write two files, one of `embed` for the training photos and one of `embed_candidates` for the web,
so that selection is never handed anything computed from a training photo but the memory.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segreplay.errors import SegreplayError
from segreplay.images import Photo
from segreplay.models.clip import DIMENSIONS, Clip
from segreplay.params.source import SourceParams
from segreplay.replay.columns import numbers, strings, values
from segreplay.replay.replay_set import photos_of
from segreplay.sources.table import Status
from segreplay.store import Store
from segreplay.tables import read_header, read_table, write_table

VECTORS = pa.schema(
    [
        pa.field("key", pa.string(), nullable=False),  # a photo's hash; after the photos, a caption
        pa.field("vector", pa.list_(pa.float32(), DIMENSIONS), nullable=False),
    ]
)


@dataclass(frozen=True)
class Keyed:
    """A row of `matrix` for each of `keys`."""

    keys: pa.Array
    matrix: np.ndarray

    def rows(self, keys: pa.Array | pa.ChunkedArray) -> np.ndarray:
        found = pc.index_in(keys, self.keys)
        if found.null_count:
            missing = keys.filter(found.is_null())[0].as_py()
            raise SegreplayError(f"No CLIP vector for {missing!r}. Run `dvc repro -f embed`.")
        return values(found)

    def of(self, keys: Sequence[str]) -> np.ndarray:
        return self.matrix[self.rows(strings(keys))]


@dataclass(frozen=True)
class Vectors:
    images: Keyed
    texts: Keyed


def embed(photos: Iterable[Photo], captions: Iterable[str], store: Store) -> Vectors:
    """The vectors of each distinct photo and caption, sorted by key."""
    by_hash = {photo.sha256: photo for photo in photos}
    hashes, texts, clip = sorted(by_hash), sorted(set(captions)), Clip(store)
    return Vectors(
        Keyed(strings(hashes), clip.images([by_hash[key] for key in hashes])),
        Keyed(strings(texts), clip.texts(texts)),
    )


def embed_candidates(crawl: pa.Table, source: SourceParams, store: Store) -> Vectors:
    """The vectors of a crawl's usable photos."""
    return embed(photos_of(usable(crawl), source, store), (), store)


def usable(crawl: pa.Table) -> pa.Table:
    return crawl.filter(is_usable(crawl))


def is_usable(crawl: pa.Table) -> pa.ChunkedArray:
    return pc.equal(crawl["status"], strings([Status.OK])[0])


def write_vectors(path: Path, vectors: Vectors) -> None:
    def table(part: Keyed) -> pa.Table:
        lists = pa.FixedSizeListArray.from_arrays(numbers(part.matrix.ravel()), DIMENSIONS)
        return pa.Table.from_arrays([part.keys, lists], schema=VECTORS)

    both = pa.concat_tables([table(vectors.images), table(vectors.texts)])
    write_table(path, both, {"images": len(vectors.images.keys)})


def read_vectors(path: Path) -> Vectors:
    table, images = read_table(path, VECTORS), read_header(path)["images"]
    keys = table["key"].combine_chunks()
    matrix = values(table["vector"].combine_chunks().flatten()).reshape(-1, DIMENSIONS)
    return Vectors(Keyed(keys[:images], matrix[:images]), Keyed(keys[images:], matrix[images:]))
