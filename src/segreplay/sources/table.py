"""The crawl table: a row for each query and candidate, with one status that says what became of it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import pyarrow as pa

from segreplay.images import Photo
from segreplay.params.source import SourceParams
from segreplay.store import Store

# Spaces of the store, each with the version of its format.
DOWNLOADS = "downloads-1"  # files, by hash
URLS = "urls-{source}-1"  # JSON with at least `sha256`, by URL or path
SEARCHES = "searches-{source}-1"  # pages of results
REMOVED = "removed-1"  # by hash, the fingerprints of photos removed for good; empty where none was known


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
    REFUSED_QUERY = "refused_query"


RETRYABLE = (Status.TIMEOUT, Status.UNAVAILABLE)  # tried again within a crawl
FAILURES = (*RETRYABLE, Status.HTTP_ERROR)  # tried again by the next crawl


class Outcome(NamedTuple):
    """What became of one URL."""

    status: Status
    reason: str | None = None
    sha256: str | None = None


PLACEHOLDER = 'the "photo unavailable" picture'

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


def all_records(store: Store, space: str) -> dict[str, bytes]:
    return dict(store.execute("SELECT key, value FROM records WHERE space = ?", [(space,)]))


def candidate_photos(
    urls: Sequence[str], hashes: Sequence[str], source: SourceParams, store: Store
) -> list[Photo]:
    """The files behind "ok" rows. Downloads that were pruned from the store are fetched again."""
    if source.name == "folder":
        photos = [Photo(source.root / url, sha256) for url, sha256 in zip(urls, hashes, strict=True)]
    else:
        photos = [Photo(store.path(DOWNLOADS, sha256), sha256) for sha256 in hashes]
    removed = store.get(REMOVED, hashes)
    missing = {
        url: photo.sha256
        for url, photo in zip(urls, photos, strict=True)
        if photo.sha256 in removed or not photo.path.exists()
    }
    if missing:
        from segreplay.sources.refetch import restore

        restore(missing, source, store)
    return photos
