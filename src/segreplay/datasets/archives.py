"""Large archives: downloaded with resume, checked against a known MD5, and unpacked safely."""

import hashlib
import shutil
import tarfile
import time
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from segreplay.errors import DatasetError
from segreplay.progress import progress

MAX_BYTES = 3_000_000_000
SILENCE_SECONDS = 60
ATTEMPTS = 5  # in a row that bring nothing new
BACKOFF_SECONDS = 2.0
_MEGABYTE = 1_000_000


class Archive(NamedTuple):
    """`location` is a URL or a local file; `root` is the folder inside that holds the dataset."""

    name: str
    location: str
    md5: str
    root: Path


def install(archive: Archive, folder: Path, wanted: Callable[[PurePosixPath], bool]) -> None:
    """Make folder/root from the wanted files, which are named from `root`. It appears whole or not at all."""
    download = folder / f".{archive.name}.download"
    remote = archive.location.startswith(("http://", "https://"))
    file = download if remote else Path(archive.location)
    if remote:
        _download(archive, download)
    elif not file.is_file():
        raise DatasetError(f"{file}: no such file. Give the archive of {archive.name}, or its http(s) URL.")
    with file.open("rb") as stream:
        md5 = hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()
    if md5 != archive.md5:
        if remote:
            download.unlink()
        raise DatasetError(
            f"{archive.location}: its MD5 is {md5}, but that of {archive.name} is {archive.md5}. "
            "Download it again, or give another copy."
        )
    staging, target = folder / f".{archive.name}.unpacking", folder / archive.root
    shutil.rmtree(staging, ignore_errors=True)
    _unpack(file, archive, staging, wanted)
    target.parent.mkdir(parents=True, exist_ok=True)
    staging.rename(target)
    download.unlink(missing_ok=True)


def _download(archive: Archive, file: Path) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.touch()
    failures, furthest = 0, file.stat().st_size
    while True:
        try:
            return _continue(archive, file)
        except (HTTPException, OSError, ValueError) as error:
            size = file.stat().st_size
            failures, furthest = (0, size) if size > furthest else (failures + 1, furthest)
            refused = isinstance(error, HTTPError) and error.code < 500 and error.code != 429
            if refused or failures == ATTEMPTS:
                raise DatasetError(
                    f"{archive.location}: the download failed ({error}). Run again to resume it, "
                    f"or give a mirror's URL or a local archive of {archive.name}."
                ) from None
            time.sleep(BACKOFF_SECONDS * 2**failures)


def _continue(archive: Archive, file: Path) -> None:
    """Append what the file still lacks, or start again if the server cannot skip."""
    have = file.stat().st_size
    request = Request(archive.location, headers={"Range": f"bytes={have}-", "User-Agent": "segreplay"})
    try:
        response = urlopen(request, timeout=SILENCE_SECONDS)
    except HTTPError as error:
        error.close()
        if error.code == 416:  # nothing lies past what the file has
            return
        raise
    with response:
        if response.headers.get_content_type() == "text/html":
            raise ValueError("the site sent a web page in place of the archive")
        start = have if response.status == 206 else 0
        length = response.length or 0
        _refuse_large(archive, start + length)
        with file.open("ab" if start else "wb") as stream:
            chunks = iter(lambda: response.read(_MEGABYTE), b"")
            for chunk in progress(chunks, f"{archive.name}, MB", -(-length // _MEGABYTE) or None):
                _refuse_large(archive, stream.tell() + len(chunk))
                stream.write(chunk)
        if response.length:
            raise ValueError(f"the connection closed {response.length:,} bytes before the end")


def _refuse_large(archive: Archive, size: int) -> None:
    if size > MAX_BYTES:
        raise DatasetError(f"{archive.location}: over the limit of {MAX_BYTES:,} bytes. Give another copy.")


def _unpack(file: Path, archive: Archive, folder: Path, wanted: Callable[[PurePosixPath], bool]) -> None:
    """Only plain files are written, without their owners or modes, so none can reach outside the folder."""
    with tarfile.open(file) as tar:
        for member in progress(tar, f"unpacking {archive.name}"):
            path = PurePosixPath(member.name)
            if not member.isfile() or ".." in path.parts or not path.is_relative_to(archive.root):
                continue
            if wanted(name := path.relative_to(archive.root)) and (source := tar.extractfile(member)):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                with (folder / name).open("wb") as stream:
                    shutil.copyfileobj(source, stream)
