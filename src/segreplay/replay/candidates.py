"""Joining the memory's queries with the crawl, into the index arrays that selectors work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segreplay.params.replay import QueryParams
from segreplay.replay.columns import numbers, strings, values
from segreplay.replay.memory import StepMemory
from segreplay.replay.queries import Query, step_queries
from segreplay.replay.vectors import Keyed, is_usable


@dataclass(frozen=True)
class Candidates:
    """A *result* is one usable photo of one query; a *trial* is a result and one class of its query.

    Results are in the order of their queries, then of search rank. Trials are in the order of results.
    """

    queries: list[Query]
    query_step: np.ndarray  # (queries,) the memory that each came from
    crawl: pa.Table
    query: np.ndarray  # (results,)
    row: np.ndarray  # (results,) into `crawl`
    rank: np.ndarray  # (results,)
    photo: np.ndarray  # (results,) into the web's vectors; equal for the same photo
    result: np.ndarray  # (trials,)
    class_id: np.ndarray  # (trials,)

    def crawl_rows(self, results: np.ndarray) -> pa.Table:
        return self.crawl.take(numbers(self.row[results]))


def memory_queries(
    memories: Sequence[StepMemory], kind: str, pick: str, params: QueryParams
) -> list[list[Query]]:
    """Each step's queries. An image that several steps saw asks once, for all its known classes."""
    labels: dict[str, tuple[int, ...]] = {}
    for memory in memories:
        for key, classes in zip(memory.notes.keys, memory.notes.labels, strict=True):
            labels[key] = tuple(dict.fromkeys(labels[key] + classes)) if key in labels else classes
    by_step: list[list[Query]] = [[] for _ in memories]
    for queries, memory in zip(by_step, memories, strict=True):
        for query in step_queries(memory.notes, kind, pick, params):
            known = query.classes if query.entry is None else labels.pop(memory.notes.keys[query.entry], ())
            if known:
                queries.append(query if known == query.classes else query._replace(classes=known))
    return by_step


def gather_candidates(by_step: Sequence[Sequence[Query]], crawl: pa.Table, web: Keyed) -> Candidates:
    queries = list(chain.from_iterable(by_step))
    texts = strings([query.text for query in queries])
    # Equal texts share the number of their first query, and with it their rows of the crawl.
    text_of_query = values(pc.index_in(texts, texts))
    found = pc.index_in(crawl["query"], texts)
    asked = values(pc.indices_nonzero(pc.and_(found.is_valid(), is_usable(crawl)))).astype(int)
    text, rank = values(found.take(numbers(asked))), values(crawl["rank"])
    in_order = asked[np.argsort(text.astype(int) << 32 | rank[asked], kind="stable")]
    query, place = _expand(text_of_query, np.bincount(text, minlength=len(queries)))
    # The same text may have been asked more deeply for another purpose, such as a class still to come.
    wanted = rank[in_order[place]] < np.array([query.results for query in queries], int)[query]
    query, row = query[wanted], in_order[place[wanted]]
    result, place = _expand(query, np.array([len(query.classes) for query in queries], int))
    classes = np.fromiter(chain.from_iterable(query.classes for query in queries), np.int32)
    return Candidates(
        queries=queries,
        query_step=np.repeat(np.arange(len(by_step)), [len(step) for step in by_step]),
        crawl=crawl,
        query=query,
        row=row,
        rank=rank[row],
        photo=web.rows(crawl["sha256"].take(numbers(row))),
        result=result,
        class_id=classes[place],
    )


def _expand(groups: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pair each item with each member of its group, where members lie end to end in groups of `sizes`."""
    counts = sizes[groups]
    item = np.repeat(np.arange(len(groups)), counts)
    return item, np.arange(len(item)) + (sizes.cumsum()[groups] - counts.cumsum())[item]
