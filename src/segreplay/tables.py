"""Parquet files with a declared schema and a JSON header."""

import json
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from segreplay.files import atomic_path

_HEADER = b"segreplay"


def write_table(path: Path, table: pa.Table, header: dict[str, Any] | None = None) -> None:
    with atomic_path(path) as partial:
        pq.write_table(table.replace_schema_metadata({_HEADER: json.dumps(header or {})}), partial)


def read_table(path: Path, schema: pa.Schema) -> pa.Table:
    # ParquetFile, unlike pq.read_table, does not import pandas, which would double a stage's start-up.
    with pq.ParquetFile(path) as file:
        return file.read(columns=schema.names).cast(schema)


def read_header(path: Path) -> dict[str, Any]:
    return json.loads(pq.read_schema(path).metadata[_HEADER])
