"""Choosing a step's replay set from the memory of the steps before it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from segreplay.params.combination import effective_selector
from segreplay.params.method import MethodParams
from segreplay.params.replay import ReplayParams
from segreplay.params.selector import SelectorParams
from segreplay.progress import say
from segreplay.replay.candidates import Candidates, gather_candidates, memory_queries
from segreplay.replay.columns import numbers, strings
from segreplay.replay.memory import StepMemory
from segreplay.replay.pca import Pca
from segreplay.replay.picking import Picks, pick_first, pick_ranked
from segreplay.replay.replay_set import SELECTION, Verdict
from segreplay.replay.selectors import Captioner, Evidence, Scores, score_candidates
from segreplay.replay.vectors import Vectors


class Selection(NamedTuple):
    candidates: pa.Table  # SELECTION
    replay: pa.Table  # REPLAY


def select_replay(
    memories: Sequence[StepMemory],
    pca: Pca,
    crawl: pa.Table,
    web: Vectors,
    captioner: Captioner,
    *,
    selector: SelectorParams,
    replay: ReplayParams,
    method: MethodParams,
    seed: int,
) -> Selection:
    """The replay set of step k, from the `memories` of steps 0 to k - 1 (none at step 0).

    `web` is `embed_candidates` of the crawl and `captioner` is `web_captioner`. The crawl may hold other
    steps' queries, which are passed over. Of `method`, only selector, queries and pick are read.
    """
    nothing = pa.Table.from_batches([], SELECTION)
    if not memories or not replay.per_class or method.queries == "none":
        return Selection(nothing, nothing)
    selector = effective_selector(method, selector)
    queries = memory_queries(memories, method.queries, method.pick, replay.queries)
    candidates = gather_candidates(queries, crawl, web.images)
    if not len(candidates.result):
        _warn_of_empty_classes(memories[-1], np.empty(0, int))
        return Selection(nothing, nothing)

    evidence = Evidence(memories, pca, candidates, web.images.matrix, captioner)
    scores = score_candidates(evidence, selector, seed)
    rng = np.random.default_rng(seed)
    if method.pick == "first":
        per_query = 2 if (selector.name, selector.wordnet) == ("wordnet", "code") else 1
        picks = pick_first(candidates, scores.accepted, replay.per_class, per_query, rng)
    else:
        picks = pick_ranked(candidates, scores.score, scores.accepted, replay.per_class, replay.floor, rng)
    _warn_of_empty_classes(memories[-1], candidates.class_id[picks.replayed])
    table = _table(candidates, None if selector.name == "unfiltered" else scores, picks)
    return Selection(table, table.take(numbers(picks.replayed)))


def _table(candidates: Candidates, scores: Scores | None, picks: Picks) -> pa.Table:
    rows = candidates.crawl_rows(candidates.result)
    blank = pa.nulls(len(rows), pa.float32())
    made = {
        "class_id": numbers(candidates.class_id),
        "score": numbers(scores.score) if scores else blank,
        "threshold": numbers(scores.threshold) if scores else blank,
        "verdict": strings(list(Verdict)).take(numbers(picks.verdicts)),
    }
    columns = [made[name] if name in made else rows[name] for name in SELECTION.names]
    return pa.Table.from_arrays(columns, schema=SELECTION)


def _warn_of_empty_classes(last: StepMemory, replayed: np.ndarray) -> None:
    classes = last.notes.classes
    counts = np.bincount(replayed, minlength=len(classes))
    if empty := [info.name for info, count in zip(classes[1:], counts[1:], strict=True) if not count]:
        say(
            f"warning: step {last.notes.number + 1} has no replay image for {', '.join(empty)}. "
            "Lower selector.n or selector.threshold, or search a source that has such photos."
        )
