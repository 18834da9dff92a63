"""The `folder` source: CLIP text search over local photos."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from segreplay.errors import SourceError
from segreplay.files import file_hash
from segreplay.images import Photo, list_photos
from segreplay.models.clip import Clip
from segreplay.progress import progress, say
from segreplay.sources.duplicates import sift
from segreplay.sources.fingerprints import readable_fingerprints
from segreplay.sources.removed import REMOVED_OUTCOME, Removed
from segreplay.sources.table import URLS, Outcome, Status
from segreplay.store import Store


def folder_paths(root: Path) -> list[Path]:
    paths = list_photos(root)
    if not paths:
        cause = "holds no photos" if root.is_dir() else "no such folder"
        raise SourceError(f"{root}: {cause}. Point source.root at a folder of photos to search.")
    if odd := [path for path in paths if re.search("[\ud800-\udfff]", str(path))]:
        raise SourceError(f"{str(odd[0])!a}: the name is not UTF-8. Rename it ({len(odd)} such in all).")
    return paths


def crawl_folder(
    queries: Mapping[str, int], root: Path, blocked: np.ndarray, store: Store
) -> list[dict[str, Any]]:
    """Each query's best photos, then a row without a query for each photo that was set aside.

    Copies and broken files are set aside before the search, so that they take no place among the results.
    """
    photos = _hashed(root, store)
    outcomes = _judge(photos, blocked, store)
    usable = [url for url in photos if outcomes[url].status is Status.OK]
    found: list[tuple[str, int, str]] = []
    if usable:
        clip = Clip(store)
        best = nearest(clip.texts(list(queries)), clip.images([photos[url] for url in usable]), queries)
        found = [(query, rank, usable[i]) for query in queries for rank, i in enumerate(best[query])]
    aside = [("", 0, url) for url in photos if outcomes[url].status is not Status.OK]
    return [
        {"query": query, "asked": query, "rank": rank, "url": url, **outcomes[url]._asdict()}
        for query, rank, url in found + aside
    ]


def nearest(texts: np.ndarray, images: np.ndarray, queries: Mapping[str, int]) -> dict[str, list[int]]:
    """For each query, whose vector is a row of `texts`, as many rows of `images` as it wants, best first."""
    depth = min(max(queries.values()), len(images))
    batch = max(1, 2**23 // len(images))
    best: list[list[int]] = []
    for start in range(0, len(texts), batch):
        distances = -texts[start : start + batch] @ images.T
        top = np.argpartition(distances, depth - 1, axis=1)[:, :depth]
        order = np.lexsort((top, np.take_along_axis(distances, top, axis=1)))
        best += np.take_along_axis(top, order, axis=1).tolist()
    return {query: rows[:wanted] for (query, wanted), rows in zip(queries.items(), best, strict=True)}


def _hashed(root: Path, store: Store) -> dict[str, Photo]:
    """The folder's photos by relative path. A file is read again only if its size or times changed."""
    space = URLS.format(source="folder")
    paths = {str(path.absolute()): path for path in folder_paths(root)}
    records = {key: json.loads(value) for key, value in store.get(space, paths).items()}
    fresh = {}
    for key, path in progress(paths.items(), "hashing"):
        status = path.stat()
        stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        if key not in records or records[key]["stamp"] != stamp:
            records[key] = {"sha256": file_hash(path), "stamp": stamp}
            fresh[key] = json.dumps(records[key]).encode()
    store.put(space, fresh)
    return {
        path.relative_to(root).as_posix(): Photo(path, records[key]["sha256"]) for key, path in paths.items()
    }


def _judge(photos: Mapping[str, Photo], blocked: np.ndarray, store: Store) -> dict[str, Outcome]:
    removed = Removed(store)
    prints, faults = readable_fingerprints([p for p in photos.values() if p.sha256 not in removed], store)
    if faults:
        say(f"Left out {len(faults)} unreadable file(s), such as {min(faults.values())}")
    outcomes = {}
    for url, photo in photos.items():
        if photo.sha256 in faults:
            outcomes[url] = Outcome(Status.NOT_AN_IMAGE, "does not decode")
        elif photo.sha256 in removed or removed.has_copy(prints[photo.sha256]):
            outcomes[url] = REMOVED_OUTCOME
    sifted, _ = sift({url: photo for url, photo in photos.items() if url not in outcomes}, blocked, store)
    return outcomes | sifted
