"""Opening every photo and mask once, and remembering what each held for as long as the file is unchanged."""

import json
import os
import struct
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import ExifTags, Image, ImageOps

from segreplay.datasets.faults import Faults
from segreplay.datasets.listing import Entry
from segreplay.datasets.masks import MaskSource
from segreplay.datasets.runs import Runs
from segreplay.errors import DatasetError
from segreplay.files import file_hash, text_hash
from segreplay.images import Photo, open_image, photo_size, read_photo
from segreplay.progress import progress, say
from segreplay.store import Store

MAX_FILE_BYTES = 1_000_000_000
_BATCH = 256
_SIZE = struct.Struct("<II")


class Record(NamedTuple):
    """A checked photo at its upright size. `mask` is packed runs of class ids; `drawn` the classes in it."""

    id: str
    photo: Photo
    width: int
    height: int
    mask: bytes | None
    drawn: frozenset[int]
    tags: frozenset[int]


class _Job(NamedTuple):
    path: Path
    key: str
    read: Callable[[], bytes]


def scan(entries: Sequence[Entry], store: Store | None, faults: Faults) -> list[Record]:
    """A record per entry, or one error that lists every fault, those already in `faults` too."""
    sources = [entry.mask for entry in entries if entry.mask]
    photos = _cached("dataset-photos-1", [_photo_job(entry.photo) for entry in entries], store, faults)
    masks = iter(_cached("dataset-masks-1", [_mask_job(source) for source in sources], store, faults))
    records: list[Record] = []
    # Rotated photos, by the frame that their mask's size shows it was drawn in.
    frames: dict[str, list[tuple[int, int]]] = {"upright": [], "stored": [], "either": []}
    for entry, facts in zip(entries, photos, strict=True):
        mask = next(masks) if entry.mask else None
        if facts is None:
            continue
        sha256, width, height, orientation = json.loads(facts)
        packed, drawn = None, frozenset[int]()
        if entry.mask and mask:
            size, packed = _SIZE.unpack_from(mask), mask[_SIZE.size :]
            drawn = frozenset(value for value in np.unique(Runs.unpack(packed).values).tolist() if value > 0)
            upright, stored = (
                size == (width, height),
                size == ((height, width) if orientation > 4 else (width, height)),
            )
            if not upright and not stored:
                faults.add(
                    f"{entry.mask.path}: the mask is {size[0]}x{size[1]}, but {entry.photo} is "
                    f"{width}x{height}. Export both at one size."
                )
            elif orientation > 1:
                frames["either" if upright and stored else "upright" if upright else "stored"].append(
                    (len(records), orientation)
                )
        records.append(Record(entry.id, Photo(entry.photo, sha256), width, height, packed, drawn, entry.tags))
    faults.refuse_any()
    for position, orientation in _to_turn(**frames):
        records[position] = _turned(records[position], orientation)
    return records


def _to_turn(
    upright: list[tuple[int, int]], stored: list[tuple[int, int]], either: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    """A half turn, a mirror or a square photo hides the frame; those masks follow the rest of the dataset."""
    if either and not (upright or stored):
        say(f"{len(either)} photos are turned by EXIF. Their masks are taken as drawn on the upright photo.")
    return stored + either if len(stored) > len(upright) else stored


def _turned(record: Record, orientation: int) -> Record:
    assert record.mask
    shape = (record.width, record.height) if orientation > 4 else (record.height, record.width)
    image = Image.fromarray(np.repeat(*Runs.unpack(record.mask)).reshape(shape))
    image.getexif()[ExifTags.Base.Orientation] = orientation
    return record._replace(mask=Runs.of(np.asarray(ImageOps.exif_transpose(image))).pack())


def _photo_job(path: Path) -> _Job:
    def read() -> bytes:
        read_photo(path, at_least=1)  # finds a truncated file now, not in the middle of training
        with open_image(path) as image:
            orientation = image.getexif().get(ExifTags.Base.Orientation)
        return json.dumps(
            [file_hash(path), *photo_size(path), orientation if orientation in range(1, 9) else 1]
        ).encode()

    return _Job(path, "", read)


def _mask_job(source: MaskSource) -> _Job:
    def read() -> bytes:
        mask = source.read()
        return _SIZE.pack(mask.width, mask.height) + mask.runs.pack()

    return _Job(source.path, source.key, read)


def _cached(space: str, jobs: Sequence[_Job], store: Store | None, faults: Faults) -> list[bytes | None]:
    """Each job's result, or None where it added a fault."""
    keys = [_key(job, faults) for job in jobs]
    results = store.get(space, filter(None, keys)) if store else {}
    missing = {key: job for key, job in zip(keys, jobs, strict=True) if key and key not in results}
    waiting = progress(missing, "checking files")
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        while batch := {key: pool.submit(missing[key].read) for key in islice(waiting, _BATCH)}:
            fresh = {}
            for key, future in batch.items():
                try:
                    fresh[key] = future.result()
                except DatasetError as error:
                    faults.add(str(error))
            results |= fresh
            if store:
                store.put(space, fresh)
    return [results.get(key) if key else None for key in keys]


def _key(job: _Job, faults: Faults) -> str | None:
    try:
        stat = job.path.stat()
    except OSError as error:
        faults.add(f"{job.path}: {error.strerror}. Restore the file.")
        return None
    if stat.st_size > MAX_FILE_BYTES:
        faults.add(
            f"{job.path}: {stat.st_size:,} bytes is over the limit of {MAX_FILE_BYTES:,}. Scale it down."
        )
        return None
    # The change time moves even when a copy or an unpacked archive keeps the old modification time.
    return text_hash(str(job.path.absolute()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, job.key)
