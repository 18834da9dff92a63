"""Fetching the photos of an earlier crawl again, by their URLs and hashes."""

from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from segreplay.errors import SourceError
from segreplay.files import file_hash
from segreplay.images import list_photos
from segreplay.params.source import SourceParams
from segreplay.sources.download import download
from segreplay.sources.table import DOWNLOADS, Outcome, Status
from segreplay.store import Store

_LISTED = pa.schema([("url", pa.string()), ("sha256", pa.string())])
REFETCHED = pa.schema([*_LISTED, ("status", pa.string()), ("reason", pa.string())])


def refetch(table: Path, source: SourceParams, store: Store) -> pa.Table:
    """A REFETCHED row for each photo of a crawl, replay or attribution table: ok, gone, changed and so on."""
    hashes = _read_hashes(table)
    outcomes = _fetch(hashes, source, store)
    rows = [outcomes[url]._asdict() | {"url": url, "sha256": sha256} for url, sha256 in hashes.items()]
    return pa.Table.from_pylist(rows, REFETCHED)


def restore(hashes: Mapping[str, str], source: SourceParams, store: Store) -> None:
    """Bring back photos that a stage needs, or say how to go on without them."""
    outcomes = _fetch(hashes, source, store)
    if lost := [(url, outcome) for url, outcome in outcomes.items() if outcome.status is not Status.OK]:
        url, outcome = lost[0]
        raise SourceError(
            f"{len(lost):,} photo(s) of the crawl can no longer be had, such as {url} ({outcome.reason}). "
            "Crawl again without them: `dvc repro --force --downstream crawl`."
        )


def _fetch(hashes: Mapping[str, str], source: SourceParams, store: Store) -> dict[str, Outcome]:
    if source.name == "folder":
        present = {path.relative_to(source.root).as_posix(): path for path in list_photos(source.root)}
        gone = Outcome(Status.GONE, f"not in {source.root}")
        outcomes = {
            url: Outcome(Status.OK, None, file_hash(present[url])) if url in present else gone for url in hashes
        }
    else:
        outcomes = download(hashes, source, store)
    changed = Outcome(Status.CHANGED, "other bytes than the table's hash")
    return {url: changed if got.sha256 not in (None, hashes[url]) else got for url, got in outcomes.items()}


def _read_hashes(path: Path) -> dict[str, str]:
    try:
        if path.suffix.lower() == ".csv":
            table = pyarrow.csv.read_csv(
                path,
                parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True),
                convert_options=pyarrow.csv.ConvertOptions(column_types=_LISTED),
            )
        else:
            table = pq.read_table(path)
        rows = [row for row in table.to_pylist() if row.get("status", Status.OK) == Status.OK]
        return {row["url"]: row["sha256"] for row in rows if row["url"] and row["sha256"]}
    except (pa.ArrowInvalid, KeyError) as error:
        raise SourceError(
            f"{path}: not a table with the columns url and sha256 ({error}). "
            "Give a crawl's Parquet file or an attribution CSV file."
        ) from error
