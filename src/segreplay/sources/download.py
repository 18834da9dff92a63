"""Downloading many photos into the store, with one outcome for each URL."""

import asyncio
import hashlib
import json
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any
from urllib.request import getproxies

import aiohttp

from segreplay.errors import SourceError
from segreplay.files import atomic_path, text_hash
from segreplay.params.source import SourceParams
from segreplay.progress import progress, say
from segreplay.sources.checks import inspect
from segreplay.sources.estimate import estimate
from segreplay.sources.fetch import Fetcher, FetchError
from segreplay.sources.fingerprints import DECODERS, FINGERPRINTS
from segreplay.sources.identity import user_agent
from segreplay.sources.pace import own_turn
from segreplay.sources.removed import REMOVED_OUTCOME, Removed
from segreplay.sources.table import DOWNLOADS, FAILURES, RETRYABLE, URLS, Outcome, Status
from segreplay.store import Store

OUTAGE = 20  # so many URLs failing with no answer in between mean that the host is down, or shuts us out


def download(urls: Iterable[str], source: SourceParams, store: Store) -> dict[str, Outcome]:
    """Each URL's outcome. An "ok" photo is at store.path(DOWNLOADS, sha256).

    Outcomes are stored as they come, so a later call asks only for what is unfinished, pruned or failed.
    """
    with own_turn(store, f"{source.name}-downloads"):
        return _Download(source, store).run(list(dict.fromkeys(urls)))


def outage(url: str, outcome: Outcome) -> SourceError:
    return SourceError(
        f"Downloads keep failing, such as {url} ({outcome.reason}). Check your connection and "
        "SEGREPLAY_CONTACT, or run again later; finished searches and downloads are kept."
    )


class _Download:
    def __init__(self, source: SourceParams, store: Store) -> None:
        self._source, self._store = source, store
        self._space = URLS.format(source=source.name)
        # A refusal holds only under the limits that caused it.
        self._rules = text_hash(source.limits.bytes, source.limits.pixels, source.service.image_hosts)[:16]
        self._removed = Removed(store)
        self._outcomes: dict[str, Outcome] = {}
        self._answers = self._failures_since_answer = 0

    def run(self, urls: Sequence[str]) -> dict[str, Outcome]:
        for url, value in self._store.get(self._space, urls).items():
            if outcome := self._still_true(json.loads(value)):
                self._outcomes[url] = outcome
        pending = [url for url in urls if url not in self._outcomes or self._outcomes[url].status in FAILURES]
        if pending:
            say(f"Downloading from {self._source.name}: {estimate(0, len(pending), self._source.service)}.")
            # Earlier failures go last: they are the likeliest to fail again.
            _run_aside(self._rounds(sorted(pending, key=self._outcomes.__contains__)))
        return {url: self._outcomes[url] for url in urls}

    def _still_true(self, record: dict[str, Any]) -> Outcome | None:
        outcome = Outcome(Status(record["status"]), record["reason"], record["sha256"])
        if outcome.sha256 in self._removed:
            return REMOVED_OUTCOME
        if outcome.sha256:
            return outcome if self._store.path(DOWNLOADS, outcome.sha256).exists() else None
        by_rule = outcome.status in (Status.TOO_LARGE, Status.REFUSED_URL)
        return None if by_rule and record["rules"] != self._rules else outcome

    async def _rounds(self, urls: Sequence[str]) -> None:
        """Failures wait for the next round, so that no connection idles through a backoff."""
        service = self._source.service
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=service.connections),
            headers={"User-Agent": user_agent(self._source), "Accept-Encoding": "identity"},
            timeout=aiohttp.ClientTimeout(),
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            trust_env=bool(getproxies().keys() & {"http", "https"}),  # it costs two threads a request
        )
        async with session:
            with ThreadPoolExecutor(DECODERS) as self._decoders:
                self._fetcher = Fetcher(session, self._source)
                for attempt in range(self._source.limits.attempts):
                    await asyncio.sleep(service.backoff_seconds * 2 ** (attempt - 1) if attempt else 0)
                    await self._round(progress(urls, "retrying" if attempt else "downloading"), attempt)
                    if not (urls := [url for url in urls if self._outcomes[url].status in RETRYABLE]):
                        return

    async def _round(self, queue: Iterator[str], attempt: int) -> None:
        try:
            async with asyncio.TaskGroup() as workers:
                for _ in range(self._source.service.connections):
                    workers.create_task(self._work(queue, attempt))
        except ExceptionGroup as group:
            raise group.exceptions[0] from None

    async def _work(self, queue: Iterator[str], attempt: int) -> None:
        for url in queue:
            answers, is_new = self._answers, url not in self._outcomes
            doublings = min(max(attempt, self._failures_since_answer), 7)
            try:
                await self._fetch(url, self._source.service.backoff_seconds * 2**doublings)
            except FetchError as error:
                self._record(url, error.outcome)
            if self._outcomes[url].status not in FAILURES:
                self._answers, self._failures_since_answer = self._answers + 1, 0
            elif is_new and answers == self._answers:
                self._failures_since_answer += 1
            if self._failures_since_answer >= OUTAGE:
                raise outage(url, self._outcomes[url])

    async def _fetch(self, url: str, backoff: float) -> None:
        body = await self._fetcher.body(url, backoff)
        loop = asyncio.get_running_loop()
        sha256, fingerprint = await loop.run_in_executor(self._decoders, self._identify, body)
        if sha256 in self._removed or self._removed.has_copy(fingerprint):
            self._record(url, REMOVED_OUTCOME)
            return
        # The record goes first: after a kill, a file without one could not be pruned by source.
        self._record(url, Outcome(Status.OK, None, sha256))
        with atomic_path(self._store.path(DOWNLOADS, sha256)) as partial:
            partial.write_bytes(body)
        self._store.put(FINGERPRINTS, {sha256: fingerprint})

    def _identify(self, body: bytes) -> tuple[str, bytes]:
        return hashlib.sha256(body).hexdigest(), inspect(body, self._source)

    def _record(self, url: str, outcome: Outcome) -> None:
        self._store.put(self._space, {url: json.dumps(outcome._asdict() | {"rules": self._rules}).encode()})
        self._outcomes[url] = outcome


def _run_aside(coroutine: Coroutine[Any, Any, None]) -> None:
    """Like asyncio.run, but also where this thread already runs a loop, as in a notebook."""
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(coroutine)
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # on Ctrl-C
