"""Downloading many photos into the store, with one outcome for each URL."""

import asyncio
import hashlib
import io
import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import aiohttp
from PIL import Image

from segreplay.errors import SourceError
from segreplay.files import atomic_path, text_hash
from segreplay.params.source import SourceParams
from segreplay.progress import progress
from segreplay.sources.fetch import Fetcher, FetchError
from segreplay.sources.fingerprints import DECODERS, FINGERPRINTS, fingerprint
from segreplay.sources.identity import user_agent
from segreplay.sources.table import DOWNLOADS, RETRYABLE, URLS, Outcome, Status, removed_photos
from segreplay.store import Store

MIN_SIDE = 32
OUTAGE = 20  # so many new URLs failing with no answer in between mean that the host is down
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF")
_REMOVED = Outcome(Status.REMOVED, "pruned for good")


def download(urls: Iterable[str], source: SourceParams, store: Store) -> dict[str, Outcome]:
    """Each URL's outcome. An "ok" photo is at store.path(DOWNLOADS, sha256).

    Outcomes are stored as they come, so a later call asks only for what is unfinished, pruned or retryable.
    """
    return _Download(source, store).run(list(dict.fromkeys(urls)))


class _Download:
    def __init__(self, source: SourceParams, store: Store) -> None:
        self._source, self._store = source, store
        self._space = URLS.format(source=source.name)
        # A refusal holds only under the limits that caused it.
        self._rules = text_hash(source.limits.bytes, source.limits.pixels, source.service.image_hosts)[:16]
        self._removed = removed_photos(store)
        self._outcomes: dict[str, Outcome] = {}
        self._answers = self._failures_since_answer = 0

    def run(self, urls: Sequence[str]) -> dict[str, Outcome]:
        for url, value in self._store.get(self._space, urls).items():
            if outcome := self._still_true(json.loads(value)):
                self._outcomes[url] = outcome
        if self._pending(urls):
            asyncio.run(self._rounds(urls))
        return {url: self._outcomes[url] for url in urls}

    def _still_true(self, record: dict) -> Outcome | None:
        outcome = Outcome(Status(record["status"]), record["reason"], record["sha256"])
        if outcome.sha256 in self._removed:
            return _REMOVED
        if outcome.sha256:
            return outcome if self._store.path(DOWNLOADS, outcome.sha256).exists() else None
        by_rule = outcome.status in (Status.TOO_LARGE, Status.REFUSED_URL)
        return None if by_rule and record["rules"] != self._rules else outcome

    def _pending(self, urls: Iterable[str]) -> list[str]:
        return [url for url in urls if url not in self._outcomes or self._outcomes[url].status in RETRYABLE]

    async def _rounds(self, urls: Sequence[str]) -> None:
        """Failures wait for the next round, so that no connection idles through a backoff."""
        service = self._source.service
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=service.connections),
            headers={"User-Agent": user_agent(self._source), "Accept-Encoding": "identity"},
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            trust_env=True,
        )
        async with session:
            with ThreadPoolExecutor(DECODERS) as self._decoders:
                self._fetcher = Fetcher(session, self._source)
                for attempt in range(self._source.limits.attempts):
                    if not (urls := self._pending(urls)):
                        return
                    await asyncio.sleep(service.backoff_seconds * 2 ** (attempt - 1) if attempt else 0)
                    queue = progress(urls, "retrying" if attempt else "downloading")
                    await asyncio.gather(*(self._work(queue, attempt) for _ in range(service.connections)))

    async def _work(self, queue: Iterator[str], attempt: int) -> None:
        for url in queue:
            answers = self._answers
            doublings = min(max(attempt, self._failures_since_answer), 7)
            try:
                body = await self._fetcher.body(url, self._source.service.backoff_seconds * 2**doublings)
                outcome = await asyncio.get_running_loop().run_in_executor(self._decoders, self._keep, body)
            except FetchError as error:
                outcome = error.outcome
            if outcome.status not in RETRYABLE:
                self._answers, self._failures_since_answer = self._answers + 1, 0
            elif url not in self._outcomes and answers == self._answers:
                self._failures_since_answer += 1
            self._record(url, outcome)
            if self._failures_since_answer >= OUTAGE:
                raise outage(url, outcome)

    def _record(self, url: str, outcome: Outcome) -> None:
        self._store.put(self._space, {url: json.dumps(outcome._asdict() | {"rules": self._rules}).encode()})
        self._outcomes[url] = _REMOVED if outcome.sha256 in self._removed else outcome

    def _keep(self, body: bytes) -> Outcome:
        """Store the bytes if they are a whole photo."""
        sha256 = hashlib.sha256(body).hexdigest()
        if sha256 not in self._removed:
            self._store.put(FINGERPRINTS, {sha256: self._inspect(body)})
            with atomic_path(self._store.path(DOWNLOADS, sha256)) as partial:
                partial.write_bytes(body)
        return Outcome(Status.OK, None, sha256)

    def _inspect(self, body: bytes) -> bytes:
        try:
            with Image.open(io.BytesIO(body), formats=_FORMATS) as image:
                self._check_header(image)
            return fingerprint(io.BytesIO(body))
        except (FetchError, MemoryError):
            raise
        except Exception:  # Pillow's decoders raise many kinds, and one bad file must not end a crawl
            raise FetchError(Status.NOT_AN_IMAGE, "does not decode" if body else "empty body") from None

    def _check_header(self, image: Image.Image) -> None:
        size, limit = f"{image.width}x{image.height}", self._source.limits.pixels
        if image.width * image.height > limit:
            raise FetchError(Status.TOO_LARGE, f"{size} is over {limit:,} pixels")
        if min(image.size) < MIN_SIDE:
            raise FetchError(Status.NOT_AN_IMAGE, f"only {size} pixels")
        # Flickr's resized photos are all JPEG; its stand-in for a removed one is not.
        if self._source.name == "flickr" and image.format in ("PNG", "GIF"):
            raise FetchError(Status.GONE, 'the "photo unavailable" picture')


def outage(url: str, outcome: Outcome) -> SourceError:
    return SourceError(
        f"Downloads keep failing, such as {url} ({outcome.reason}). Check your connection, or run "
        "again later; finished searches and downloads are kept."
    )
