"""The crawl table: a row for each query and candidate, with one status that says what became of it."""

import csv
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from segreplay.files import atomic_path
from segreplay.images import Photo
from segreplay.params.source import SourceParams
from segreplay.store import Store

# Spaces of the store.
DOWNLOADS = "downloads"  # files, by hash
REMOVED = "removed"  # the hashes of photos that were pruned for good
URLS = "urls-{source}"  # JSON with at least `sha256`, by URL or path
SEARCHES = "searches-{source}"  # pages of results


class Status(StrEnum):
    OK = "ok"
    DUPLICATE = "duplicate"
    DATASET_COPY = "dataset_copy"
    LICENCE = "licence"
    OPTED_OUT = "opted_out"
    REFUSED_URL = "refused_url"
    GONE = "gone"
    NOT_AN_IMAGE = "not_an_image"
    TOO_LARGE = "too_large"
    HTTP_ERROR = "http_error"
    REMOVED = "removed"
    CHANGED = "changed"
    TIMEOUT = "timeout"
    UNAVAILABLE = "unavailable"
    NO_RESULTS = "no_results"


RETRYABLE = (Status.TIMEOUT, Status.UNAVAILABLE)


class Outcome(NamedTuple):
    """What became of one URL."""

    status: Status
    reason: str | None = None
    sha256: str | None = None


CRAWL = pa.schema(
    [
        pa.field("query", pa.string(), nullable=False),  # empty for a folder's photos that were set aside
        pa.field("asked", pa.string(), nullable=False),  # the words sent, which may be fewer
        pa.field("rank", pa.int32(), nullable=False),  # 0 is the best match
        pa.field("url", pa.string(), nullable=False),  # for `folder`, a path under source.root
        pa.field("status", pa.string(), nullable=False),  # a Status value; only "ok" rows are usable
        pa.field("reason", pa.string()),  # null when ok
        pa.field("sha256", pa.string()),  # null when no photo arrived
        pa.field("title", pa.string()),
        pa.field("page", pa.string()),
        pa.field("author", pa.string()),
        pa.field("licence", pa.string()),
    ]
)


def removed_photos(store: Store) -> set[str]:
    return {key for (key,) in store.execute("SELECT key FROM records WHERE space = ?", [(REMOVED,)])}


def candidate_photos(
    urls: Sequence[str], hashes: Sequence[str], source: SourceParams, store: Store
) -> list[Photo]:
    """The files behind "ok" rows. Downloads that were pruned from the store are fetched again."""
    if source.name == "folder":
        photos = [Photo(source.root / url, sha256) for url, sha256 in zip(urls, hashes, strict=True)]
    else:
        photos = [Photo(store.path(DOWNLOADS, sha256), sha256) for sha256 in hashes]
    missing = {url: photo.sha256 for url, photo in zip(urls, photos, strict=True) if not photo.path.exists()}
    if missing:
        from segreplay.sources.refetch import restore

        restore(missing, source, store)
    return photos


def candidate_photo(url: str, sha256: str, source: SourceParams, store: Store) -> Photo:
    return candidate_photos([url], [sha256], source, store)[0]


def write_attribution(path: Path, rows: pa.Table) -> None:
    """A CSV line of credit for each distinct photo among the rows."""
    known = ("url", "title", "page", "author", "licence", "sha256")
    columns = [name for name in known if name in rows.column_names]
    photos = {row["sha256"]: row for row in rows.select(columns).to_pylist() if row["sha256"]}
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(columns)
        writer.writerows([_as_text(row[name] or "") for name in columns] for row in photos.values())


def _as_text(cell: str) -> str:
    # A spreadsheet runs a cell that starts with one of these as a formula, even in quotes.
    return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
