"""Fetching the photos of an earlier crawl again, by their URLs and hashes."""

import re
import shutil
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from segreplay.datasets.sheets import read_sheet
from segreplay.errors import SourceError
from segreplay.files import atomic_path, file_hash
from segreplay.images import open_image
from segreplay.params.source import SourceParams
from segreplay.progress import say
from segreplay.sources.attribution import FLICKR_NOTICE, unguarded
from segreplay.sources.download import download
from segreplay.sources.fetch import FetchError, allowed_url
from segreplay.sources.folder import folder_paths
from segreplay.sources.removed import REMOVED_OUTCOME, Removed
from segreplay.sources.table import DOWNLOADS, Outcome, Status
from segreplay.store import Store

MAX_ROWS = 10_000_000
REFETCHED = pa.schema([(name, pa.string()) for name in ("url", "sha256", "status", "reason")])


def refetch(table: Path, source: SourceParams, store: Store, folder: Path | None = None) -> pa.Table:
    """A REFETCHED row for each photo of a crawl, replay or attribution table: ok, gone, changed and so on.

    A URL's host says which service it is from. `folder` gets a copy of each "ok" photo, named by its hash.
    """
    by_source: dict[str | None, dict[str, str]] = defaultdict(dict)
    hashes = _read_hashes(table)
    for url, sha256 in hashes.items():
        by_source[_source_of(url, source)][url] = sha256
    refused = Outcome(Status.REFUSED_URL, "not on any source's image_hosts")
    outcomes = dict.fromkeys(by_source.pop(None, {}), refused)
    for name, own in by_source.items():
        outcomes |= _fetch(own, source.model_copy(update={"name": name}), store)
        for url, sha256 in own.items():
            if folder and outcomes[url].status is Status.OK:
                _copy(
                    source.root / url if name == "folder" else store.path(DOWNLOADS, sha256), folder / sha256
                )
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


def _source_of(url: str, source: SourceParams) -> str | None:
    if "://" not in url:
        return "folder"
    for name, service in (("flickr", source.flickr), ("wikimedia", source.wikimedia)):
        try:
            allowed_url(url, service.image_hosts)
        except FetchError:
            continue
        return name
    return None


def _fetch(hashes: Mapping[str, str], source: SourceParams, store: Store) -> dict[str, Outcome]:
    removed = Removed(store)
    urls = [url for url, sha256 in hashes.items() if sha256 not in removed]
    if source.name == "flickr":
        say(FLICKR_NOTICE)
    if source.name == "folder":
        present = {path.relative_to(source.root).as_posix(): path for path in folder_paths(source.root)}
        gone = Outcome(Status.GONE, f"not in {source.root}")
        got = {
            url: Outcome(Status.OK, None, file_hash(present[url])) if url in present else gone for url in urls
        }
    else:
        got = download(urls, source, store)
    changed = Outcome(Status.CHANGED, "other bytes than the table's hash")
    checked = {
        url: outcome if outcome.sha256 in (None, hashes[url]) else changed for url, outcome in got.items()
    }
    return dict.fromkeys(hashes, REMOVED_OUTCOME) | checked


def _copy(photo: Path, stem: Path) -> None:
    with open_image(photo) as image:
        suffix = ".jpg" if image.format in ("JPEG", "MPO") else f".{image.format}".lower()
    with atomic_path(stem.with_suffix(suffix)) as partial:
        shutil.copyfile(photo, partial)


def _read_hashes(path: Path) -> dict[str, str]:
    """The hash of each URL whose photo the crawl kept."""
    hashes = {}
    for row in _read_parquet(path) if path.suffix.lower() == ".parquet" else _read_csv(path):
        if row["url"] and row["sha256"] and row.get("status", Status.OK) == Status.OK:
            url, sha256 = str(row["url"]), str(row["sha256"]).lower()
            if not re.fullmatch(r"[0-9a-f]{64}", sha256):
                raise SourceError(
                    f"{path}: {sha256!r}, given for {url}, is not a SHA-256 hash. Mend that row."
                )
            hashes[url] = sha256
    if not hashes:
        raise SourceError(f"{path}: lists no photo. Give a crawl's Parquet file or an attribution file.")
    return hashes


def _read_csv(path: Path) -> list[dict[str, str]]:
    rows = read_sheet(path, {name: (name,) for name in ("url", "sha256", "status")}, ("url", "sha256"))
    return [row | {"url": unguarded(row["url"])} for _, row in rows]


def _read_parquet(path: Path) -> list[dict[str, str]]:
    remedy = "Give a crawl's Parquet file or an attribution file."
    try:
        with pq.ParquetFile(path) as file:
            if not {"url", "sha256"} <= set(file.schema_arrow.names):
                raise SourceError(f"{path}: lacks the columns url and sha256. {remedy}")
            if file.metadata.num_rows > MAX_ROWS:
                raise SourceError(f"{path}: has more than the limit of {MAX_ROWS:,} rows. Use a part of it.")
            return file.read(["url", "sha256", "status"]).to_pylist()
    except pa.ArrowInvalid as error:
        raise SourceError(f"{path}: not a Parquet file ({error}). {remedy}") from error
