"""What to ask the web. Nothing here depends on the seed or the selector, so one crawl serves them all."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from segreplay.datasets.steps import StepData
from segreplay.params.replay import QueryParams
from segreplay.replay.memory import StepNotes, take_notes

THESIS_RESULTS = 20


class Query(NamedTuple):
    """`entry` is the source image's place in its step's notes, or None for a class name."""

    text: str
    results: int
    classes: tuple[int, ...]
    entry: int | None


class CrawlPlan(NamedTuple):
    """The arguments of `crawl`: results wanted for each text, and the texts of each class name."""

    queries: dict[str, int]
    wanted_by: dict[str, list[str]]


def step_queries(notes: StepNotes, kind: str, pick: str, params: QueryParams) -> list[Query]:
    """The queries that later steps replay this one with. `kind` is method.queries, `pick` method.pick."""
    if kind == "none":
        return []
    # A step that was given names finds its photos in the crawl, too late for their captions to be asked.
    if kind == "names" or notes.by_name:
        new = range(notes.n_old, len(notes.classes))
        return [Query(notes.classes[c].phrases[0], params.name_results, (c,), None) for c in new]
    entries = range(len(notes.captions)) if pick == "first" else _capped(notes, params.per_class)
    results = min(params.results, THESIS_RESULTS) if pick == "first" else params.results
    return [Query(notes.captions[row], results, notes.labels[row], row) for row in entries]


def _capped(notes: StepNotes, per_class: int) -> list[int]:
    """One source image for each of a class's commonest captions. Hashes settle ties, as a fixed shuffle."""
    chosen: set[int] = set()
    for rows in notes.members().values():
        by_caption = defaultdict(list)
        for row in sorted(rows, key=lambda row: (len(notes.labels[row]), notes.keys[row])):
            by_caption[notes.captions[row]].append(row)
        chosen.update(equal[0] for equal in sorted(by_caption.values(), key=len, reverse=True)[:per_class])
    return sorted(chosen)


def plan_crawl(
    steps: Sequence[StepData],
    captions: Mapping[str, str],
    kind: str,
    pick: str,
    params: QueryParams,
    new_class_results: int,
) -> CrawlPlan:
    """All that a whole scenario asks. Its last step is never replayed."""
    old = [take_notes(step, captions) for step in steps[:-1]]
    return plan_queries(old, steps, kind, pick, params, new_class_results)


def plan_queries(
    old: Iterable[StepNotes],
    coming: Sequence[StepData],
    kind: str,
    pick: str,
    params: QueryParams,
    new_class_results: int,
) -> CrawlPlan:
    """What it takes to replay the `old` steps, and to find photos for `coming` steps that have only names."""
    queries = [query for notes in old for query in step_queries(notes, kind, pick, params)]
    queries += [
        Query(phrase, new_class_results, (class_id,), None)
        for step in coming
        if step.supervision == "names"
        for class_id in range(step.n_old, len(step.classes))
        for phrase in step.classes[class_id].phrases
    ]
    results: dict[str, int] = {}
    wanted_by: dict[int, set[str]] = defaultdict(set)
    for query in queries:
        results[query.text] = max(query.results, results.get(query.text, 0))
        for class_id in query.classes:
            wanted_by[class_id].add(query.text)
    classes = coming[-1].classes
    return CrawlPlan(
        dict(sorted(results.items())), {classes[c].name: sorted(wanted_by[c]) for c in sorted(wanted_by)}
    )
