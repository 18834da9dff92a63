"""Searching a web service: shorter queries when a long one finds nothing, paging, and the stored replies."""

import json
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from segreplay.captions.tagger import nouns
from segreplay.files import text_hash
from segreplay.params.source import SourceParams
from segreplay.sources.api import PAGE_SIZE, Hit, Page, RejectedError, SearchService
from segreplay.sources.table import SEARCHES, Outcome, Status
from segreplay.store import Store

MAX_QUERY = 280  # characters; Commons refuses more than 300, with its file type filter

_FILLER = re.compile(
    r"\b(an?|the|and|or|of|on|in|at|to|by|for|from|with|near|next|beside|is|are|its?|there|some|this|that"
    r"|photo|photograph|picture|image)\b"
)


class Found(NamedTuple):
    asked: str
    hits: list[Hit]  # best first, with those whose licence is not allowed
    why_none: Outcome = Outcome(Status.NO_RESULTS, "no match, even for a shorter query")


def plain_words(text: str) -> str:
    """Lower-case words alone: punctuation and capitals, as in -word or NOT, are search operators."""
    return textwrap.shorten(" ".join(re.findall(r"[^\W_]+", text.lower())), MAX_QUERY, placeholder="")


def wordings(query: str, class_name: str) -> Iterator[str]:
    """Ever shorter forms of a query, some perhaps empty or equal."""
    yield plain_words(query)
    yield plain_words(_FILLER.sub("", plain_words(query)))
    things = _FILLER.sub("", plain_words(" ".join(nouns(query)))).split()
    yield " ".join(things)
    yield " ".join(things[:2])
    yield plain_words(class_name)


def read_page(record: bytes) -> Page:
    hits, following = json.loads(record)
    return Page([Hit(*hit) for hit in hits], following)


class Searcher:
    def __init__(self, service: SearchService, source: SourceParams, store: Store) -> None:
        self._service, self._source, self._store = service, source, store
        self._space = SEARCHES.format(source=source.name)
        self._handed_out: Counter[str] = Counter()

    def is_stored(self, query: str) -> bool:
        return bool(self._store.get(self._space, [self._key(plain_words(query), {})]))

    def find(self, query: str, wanted: int, class_name: str) -> Found:
        """The results of the longest wording that has any under an allowed licence."""
        found = Found("", [], Outcome(Status.REFUSED_QUERY, "no words to search for"))
        tried = {""}
        for shortened, words in enumerate(wordings(query, class_name)):
            if words in tried:
                continue
            tried.add(words)
            # Many captions shorten to the same words. Each takes up where the last one stopped,
            # or they would all bring the same few photos.
            start = self._handed_out[words] if shortened else 0
            try:
                latest = Found(words, self._take(islice(self._hits(words), start, None), wanted))
            except RejectedError as error:
                latest = Found(words, [], Outcome(Status.REFUSED_QUERY, str(error)))
            self._handed_out[words] = max(self._handed_out[words], start + len(latest.hits))
            if any(hit.family in self._source.licences for hit in latest.hits):
                return latest
            if not found.hits:
                found = latest
        return found

    def _take(self, hits: Iterator[Hit], wanted: int) -> list[Hit]:
        taken, allowed = [], 0
        # The bound ends the search of a subject whose photos are nearly all under other licences.
        for hit in islice(hits, 4 * wanted + PAGE_SIZE):
            taken.append(hit)
            allowed += hit.family in self._source.licences
            if allowed == wanted:
                break
        return taken

    def _hits(self, words: str) -> Iterator[Hit]:
        seen: set[str] = set()
        position: dict[str, Any] = {}
        for _ in range(self._service.depth // PAGE_SIZE):
            page = self._page(words, position)
            new = {hit.id: hit for hit in page.hits if hit.id not in seen}
            yield from new.values()
            if not new or page.following is None:
                return
            seen |= new.keys()
            position = page.following

    def _page(self, words: str, position: dict[str, Any]) -> Page:
        key = self._key(words, position)
        if stored := self._store.get(self._space, [key]):
            return read_page(stored[key])
        page = self._service.page(words, position)
        self._store.put(self._space, {key: json.dumps(page).encode()})
        return page

    def _key(self, words: str, position: dict[str, Any]) -> str:
        return text_hash(self._source.service.endpoint, sorted(self._source.licences), words, position)
