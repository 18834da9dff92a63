"""Downloading many photos into the store, with one outcome for each URL."""

import asyncio
from collections.abc import Coroutine, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any
from urllib.request import getproxies

import aiohttp

from segreplay.errors import SourceError
from segreplay.params.source import SourceParams
from segreplay.progress import progress, say
from segreplay.sources.estimate import estimate
from segreplay.sources.fetch import Fetcher
from segreplay.sources.fingerprints import DECODERS
from segreplay.sources.identity import user_agent
from segreplay.sources.keeper import Keeper
from segreplay.sources.pace import own_turn
from segreplay.sources.table import FAILURES, RETRYABLE, Outcome
from segreplay.store import Store

OUTAGE = 20  # so many URLs failing with no answer in between mean that the host is down, or shuts us out
_BATCH = 32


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
        self._source, self._keeper = source, Keeper(source, store)
        self._outcomes: dict[str, Outcome] = {}
        self._batch: dict[str, bytes | Outcome] = {}
        self._answers = self._failures_since_answer = 0

    def run(self, urls: Sequence[str]) -> dict[str, Outcome]:
        self._outcomes = self._keeper.recall(urls)
        pending = [url for url in urls if url not in self._outcomes or self._outcomes[url].status in FAILURES]
        if pending:
            cost = estimate(0, len(pending), self._source.service)
            say(f"Downloading from {self._source.name} will take about {cost}.")
            # Earlier failures go last: they are the likeliest to fail again.
            _run_aside(self._rounds(sorted(pending, key=self._outcomes.__contains__)))
        return {url: self._outcomes[url] for url in urls}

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
                    await asyncio.sleep(self._backoff(attempt - 1) if attempt else 0)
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
            reply = await self._fetcher.reply(url, self._backoff(max(attempt, self._failures_since_answer)))
            self._outcomes[url] = await self._keep(url, reply)
            if self._outcomes[url].status not in FAILURES:
                self._answers, self._failures_since_answer = self._answers + 1, 0
            elif is_new and answers == self._answers:
                self._count_failure(url)

    def _count_failure(self, url: str) -> None:
        self._failures_since_answer += 1
        if self._failures_since_answer >= OUTAGE:
            raise outage(url, self._outcomes[url])
        # A host that has been answering may come back, so wait longer and longer before giving up.
        if self._answers and (excess := self._failures_since_answer - OUTAGE // 2) >= 0:
            self._fetcher.pace.pause(self._backoff(excess), self._outcomes[url].reason)

    def _backoff(self, doublings: int) -> float:
        return self._source.service.backoff_seconds * 2 ** min(doublings, 6)

    async def _keep(self, url: str, reply: bytes | Outcome) -> Outcome:
        """Replies that arrive together share one trip to a thread, and one transaction."""
        if not 0 < len(self._batch) < _BATCH:
            self._batch = {}
            self._keeping = asyncio.create_task(self._keep_batch(self._batch))
        self._batch[url] = reply
        return (await self._keeping)[url]

    async def _keep_batch(self, batch: dict[str, bytes | Outcome]) -> dict[str, Outcome]:
        if batch is self._batch:
            self._batch = {}
        return await asyncio.get_running_loop().run_in_executor(self._decoders, self._keeper.keep, batch)


def _run_aside(coroutine: Coroutine[Any, Any, None]) -> None:
    """Like asyncio.run, but also where this thread already runs a loop, as in a notebook."""
    with closing(asyncio.new_event_loop()) as loop, ThreadPoolExecutor(1) as thread:
        task = loop.create_task(coroutine)
        try:
            thread.submit(loop.run_until_complete, task).result()
        finally:
            loop.call_soon_threadsafe(task.cancel)  # on Ctrl-C
