"""A crawl of Flickr or Wikimedia Commons: search, download, then sift out the copies."""

from collections.abc import Iterator, Mapping, Sequence
from math import ceil
from typing import Any

import numpy as np

from segreplay.images import Photo
from segreplay.params.source import SourceParams
from segreplay.progress import progress, say
from segreplay.sources.api import PAGE_SIZE, Hit, SearchService
from segreplay.sources.attribution import FLICKR_NOTICE
from segreplay.sources.download import download, outage
from segreplay.sources.duplicates import sift
from segreplay.sources.estimate import estimate
from segreplay.sources.flickr import Flickr
from segreplay.sources.pace import own_turn
from segreplay.sources.search import Found, Searcher
from segreplay.sources.table import DOWNLOADS, FAILURES, Outcome, Status
from segreplay.sources.wikimedia import Wikimedia
from segreplay.store import Store


def crawl_web(
    queries: Mapping[str, int],
    source: SourceParams,
    blocked: np.ndarray,
    store: Store,
    wanted_by: Mapping[str, Sequence[str]],
) -> list[dict[str, Any]]:
    if source.name == "flickr":
        say(FLICKR_NOTICE)
    with own_turn(store, f"{source.name}-searches"):
        results = _search(queries, source, store, wanted_by)
    hits = {hit.url: hit for found in results.values() for hit in found.hits}
    outcomes = download((url for url, hit in hits.items() if hit.family in source.licences), source, store)
    failed = [url for url, outcome in outcomes.items() if outcome.status in FAILURES]
    if 2 * len(failed) > len(outcomes):
        raise outage(failed[0], outcomes[failed[0]])
    photos = {
        url: Photo(store.path(DOWNLOADS, sha256), sha256)
        for url, (_, _, sha256) in outcomes.items()
        if sha256
    }
    sifted, stand_ins = sift(photos, blocked, store)
    outcomes |= sifted
    for url in hits.keys() - outcomes.keys():
        outcomes[url] = Outcome(Status.LICENCE, "not among source.licences")
    kept = {url: hits[stand_ins.get(url, url)] for url in hits}
    return [row for query, found in results.items() for row in _rows(query, found, outcomes, kept)]


def _search(
    queries: Mapping[str, int], source: SourceParams, store: Store, wanted_by: Mapping[str, Sequence[str]]
) -> dict[str, Found]:
    service: SearchService = Flickr(source) if source.name == "flickr" else Wikimedia(source)
    searcher = Searcher(service, source, store)
    if new := [wanted for query, wanted in queries.items() if not searcher.is_stored(query)]:
        cost = estimate(sum(ceil(wanted / PAGE_SIZE) for wanted in new), sum(new), source.service)
        say(f"Crawling {source.name} for {len(new):,} new queries will take about {cost}.")
    # A query that several classes share falls back on the earliest, which is learned before it is replayed.
    class_of = {query: name for name in reversed(list(wanted_by)) for query in wanted_by[name]}
    results: dict[str, Found] = {}
    first: dict[str, Hit] = {}
    for query, wanted in progress(queries.items(), "searching"):
        found = searcher.find(query, wanted, class_of.get(query, ""))
        # A photo's URL may differ from reply to reply, in its host or its tracking parameters.
        results[query] = found._replace(hits=[first.setdefault(hit.id, hit) for hit in found.hits])
    return results


def _rows(
    query: str, found: Found, outcomes: Mapping[str, Outcome], kept: Mapping[str, Hit]
) -> Iterator[dict[str, Any]]:
    """A row for each URL of the query. A duplicate's is followed by that of the photo kept in its place."""
    search = {"query": query, "asked": found.asked}
    if not found.hits:
        yield search | {"rank": 0, "url": ""} | found.why_none._asdict()
    listed = set()
    for rank, result in enumerate(found.hits):
        for hit in (result, kept[result.url]):
            if hit.url not in listed:
                listed.add(hit.url)
                credit = {"title": hit.title, "page": hit.page, "author": hit.author, "licence": hit.licence}
                yield search | {"rank": rank, "url": hit.url} | outcomes[hit.url]._asdict() | credit
