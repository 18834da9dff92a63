"""The store's size, and pruning it. Whatever is pruned is fetched or computed again when a run needs it."""

import json
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from segreplay.errors import SegreplayError
from segreplay.files import file_hash
from segreplay.params.source import SOURCES
from segreplay.sources.duplicates import copies_of
from segreplay.sources.fingerprints import FINGERPRINTS, fingerprint, stacked
from segreplay.sources.search import read_page
from segreplay.sources.table import REMOVED, SEARCHES, URLS, all_records
from segreplay.store import Store

DAY = 86_400
_ABANDONED = 3600  # seconds after which half a file is a killed run's, not a running one's


@dataclass(frozen=True)
class Usage:
    count: int
    bytes: int


class _Entry(NamedTuple):
    space: str
    key: str
    created: float
    bytes: int
    path: Path | None = None  # None for a record


def usage(store: Store) -> dict[str, Usage]:
    """By space, the largest first."""
    spaces = defaultdict(list)
    for entry in _entries(store):
        spaces[entry.space].append(entry.bytes)
    sizes = {space: Usage(len(sizes), sum(sizes)) for space, sizes in sorted(spaces.items())}
    return dict(sorted(sizes.items(), key=lambda item: -item[1].bytes))


def prune(store: Store, *, older_than_days: float | None = None, source: str | None = None) -> Usage:
    """Delete what is older, or from that source, or both, with all that was computed from those photos."""
    if older_than_days is None and source is None:
        raise SegreplayError("Say what to prune: an age, a source, or both.")
    if source not in (None, *SOURCES):
        raise SegreplayError(f"{source} is not a source; choose from {', '.join(SOURCES)}.")
    if not (older_than_days or 0) >= 0:
        raise SegreplayError(f"The age is {older_than_days} days; use 0 or more.")
    before = time.time() - (older_than_days or 0) * DAY
    names = [source] if source else SOURCES
    photos = {sha256 for _, sha256 in _known_photos(store, names, before)}
    spaces = {space.format(source=source) for space in (URLS, SEARCHES)}
    return _delete(
        store, photos, lambda entry: entry.created <= before and (not source or entry.space in spaces)
    )


def remove_photo(store: Store, name: str) -> Usage:
    """Delete a photo, its copies and all that was computed from them, and keep them out of later crawls.

    name: the photo's hash, its URL, the URL of its page, or a file that holds it.
    """
    stored = all_records(store, FINGERPRINTS)
    named = _named_photos(store, name.strip(), stored)
    copied = copies_of(stacked(stored.values()), stacked(named.values()))
    removed = named | {sha256: stored[sha256] for sha256, copy in zip(stored, copied, strict=True) if copy}
    store.put(REMOVED, removed)
    return _delete(store, set(removed), lambda entry: False)


def _named_photos(store: Store, name: str, stored: dict[str, bytes]) -> dict[str, bytes]:
    """Fingerprints by hash; empty where only the hash is known."""
    if re.fullmatch(r"[0-9a-fA-F]{64}", name):
        hashes = {name.lower()}
    elif "://" in name:
        pages = (
            page for source in SOURCES for page in all_records(store, SEARCHES.format(source=source)).values()
        )
        hits = (hit for page in pages for hit in read_page(page).hits)
        urls = {_address(name)} | {_address(hit.url) for hit in hits if _address(hit.page) == _address(name)}
        hashes = {
            sha256 for url, sha256 in _known_photos(store, SOURCES, time.time()) if _address(url) in urls
        }
    else:
        return {file_hash(Path(name)): fingerprint(Path(name))}
    if not hashes:
        raise SegreplayError(
            f"{name}: no photo of {store.root} came from there. Give its url, page or sha256 as the "
            "attribution file has them, or a file that holds it."
        )
    known = all_records(store, REMOVED) | stored
    return {sha256: known.get(sha256, b"") for sha256 in hashes}


def _address(url: str) -> str:
    """Without what differs when a URL is copied from a browser."""
    address = unquote(url.partition("://")[2].partition("?")[0]).removeprefix("www.").rstrip("/")
    # Flickr shows a page under its owner's chosen name, and within albums.
    return re.sub(r"^flickr\.com/photos/[^/]+/(\d+).*", r"flickr \1", address)


def _known_photos(store: Store, sources: Iterable[str], before: float) -> Iterator[tuple[str, str]]:
    """The URL and hash of each photo that these sources gave up to that time."""
    sql = "SELECT key, value FROM records WHERE space = ? AND created <= ?"
    for url, record in store.execute(sql, [(URLS.format(source=source), before) for source in sources]):
        if sha256 := json.loads(record)["sha256"]:
            yield url, sha256


def _entries(store: Store) -> Iterator[_Entry]:
    if not store.root.is_dir():
        return
    for row in store.execute("SELECT space, key, created, length(key) + length(value) FROM records"):
        yield _Entry(*row)
    files = store.root / "files"
    for path in files.rglob("*"):
        with suppress(FileNotFoundError):  # another run may have renamed or pruned it
            if path.is_file():
                space, status = path.parent.parent.relative_to(files).as_posix(), path.stat()
                yield _Entry(space, path.name, status.st_mtime, status.st_size, path)


def _delete(store: Store, photos: set[str], also: Callable[[_Entry], bool]) -> Usage:
    def goes(entry: _Entry) -> bool:
        if entry.path and entry.key.startswith("."):
            return entry.created < time.time() - _ABANDONED
        return entry.space != REMOVED and (entry.key in photos or also(entry))

    doomed = list(filter(goes, _entries(store)))
    # Files go first: the records say which files to delete, should this be killed and run again.
    for entry in doomed:
        if entry.path:
            entry.path.unlink(missing_ok=True)
    if keys := [(entry.space, entry.key) for entry in doomed if not entry.path]:
        store.execute("DELETE FROM records WHERE space = ? AND key = ?", keys)
        # SQLite would keep the deleted bytes, and the room that they took.
        store.execute("VACUUM")
        store.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return Usage(len(doomed), sum(entry.bytes for entry in doomed))
