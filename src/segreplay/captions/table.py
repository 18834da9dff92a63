"""The caption stage's output: one caption for each photo hash."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa

from segreplay.tables import read_table, write_table

CAPTIONS = pa.schema(
    [pa.field("sha256", pa.string(), nullable=False), pa.field("caption", pa.string(), nullable=False)]
)


def write_captions(path: Path, captions: Mapping[str, str]) -> None:
    hashes = sorted(captions)
    write_table(path, pa.table([hashes, [captions[key] for key in hashes]], schema=CAPTIONS))


def read_captions(path: Path) -> dict[str, str]:
    table = read_table(path, CAPTIONS)
    return dict(zip(table["sha256"].to_pylist(), table["caption"].to_pylist(), strict=True))
