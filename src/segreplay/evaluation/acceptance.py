"""What selection accepted and rejected, class by class: counts, histograms and examples."""

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
import pyarrow as pa

from segreplay.evaluation.run import Candidate, Gallery, Histogram, ReplayCount
from segreplay.evaluation.thumbnails import photo_thumbnail
from segreplay.params.source import SourceParams
from segreplay.replay.replay_set import Verdict, replay_images
from segreplay.store import Store

BINS = 30
EXAMPLES = 6
ALL_EXAMPLES = 600  # with hundreds of classes each gets fewer, so that the page stays a few megabytes
EXAMPLE_SIDE = 160


class _Fate(IntEnum):
    KEPT = 0
    TOPPED_UP = 1
    SPARE = 2
    REJECTED = 3
    DUPLICATE = 4


_FATES = {
    Verdict.KEPT: _Fate.KEPT,
    Verdict.TOPPED_UP: _Fate.TOPPED_UP,
    Verdict.OVER_BUDGET: _Fate.SPARE,
    Verdict.NOT_FIRST: _Fate.SPARE,
    Verdict.REJECTED: _Fate.REJECTED,
    Verdict.DUPLICATE: _Fate.DUPLICATE,
}


def count_replay(selection: pa.Table, step: int, n_old: int, budget: int) -> Iterator[ReplayCount]:
    """A count for every old class, including one for which the search found nothing."""
    counts = np.zeros((n_old, len(_Fate)), np.int64)
    np.add.at(counts, (np.array(selection["class_id"].to_pylist(), int), _fates(selection)), 1)
    for class_id, (kept, topped_up, spare, rejected, _) in enumerate(counts[1:].tolist(), 1):
        yield ReplayCount(
            step=step,
            class_id=class_id,
            candidates=kept + topped_up + spare + rejected,
            accepted=kept + spare,
            replayed=kept + topped_up,
            topped_up=topped_up,
            shortfall=max(0, budget - kept - topped_up),
        )


def galleries(selection: pa.Table, source: SourceParams, store: Store) -> list[Gallery]:
    class_ids, fates = np.array(selection["class_id"].to_pylist(), int), _fates(selection)
    scores, thresholds = (np.array(selection[name].to_pylist(), float) for name in ("score", "threshold"))
    classes = np.unique(class_ids).tolist()
    examples = int(np.clip(ALL_EXAMPLES // (2 * len(classes) or 1), 1, EXAMPLES))

    def candidates(rows: np.ndarray) -> list[Candidate]:
        """A few from the best to the worst, so that both the typical and the borderline are seen."""
        ranked = rows[np.argsort(-scores[rows], kind="stable")]
        spread = np.linspace(0, len(rows) - 1, min(examples, len(rows))).round().astype(int)
        shown = [selection.slice(row, 1) for row in ranked[spread]]
        return [
            Candidate(
                thumbnail=photo_thumbnail(replay_images(row, source, store)[0].photo.path, EXAMPLE_SIDE),
                **row.to_pylist()[0],
            )
            for row in shown
        ]

    found = []
    for class_id in classes:
        rows = np.flatnonzero((class_ids == class_id) & (fates != _Fate.DUPLICATE))
        found.append(
            Gallery(
                class_id=class_id,
                histogram=_histogram(scores[rows], thresholds[rows], fates[rows]),
                accepted=candidates(rows[fates[rows] <= _Fate.TOPPED_UP]),
                rejected=candidates(rows[fates[rows] == _Fate.REJECTED]),
            )
        )
    return found


def _fates(selection: pa.Table) -> np.ndarray:
    verdicts = selection["verdict"].combine_chunks().dictionary_encode()
    fates = np.array([_FATES[verdict] for verdict in verdicts.dictionary.to_pylist()], int)
    return fates[np.from_dlpack(verdicts.indices).astype(np.intp)]


def _histogram(scores: np.ndarray, thresholds: np.ndarray, fates: np.ndarray) -> Histogram | None:
    scored = np.isfinite(scores)
    if not scored.any():
        return None
    threshold = thresholds[np.isfinite(thresholds)][:1]
    edges = np.histogram_bin_edges(np.append(scores[scored], threshold), BINS)
    replayed, accepted, rejected = (
        np.histogram(scores[scored & among], edges)[0].tolist()
        for among in (fates <= _Fate.TOPPED_UP, fates == _Fate.SPARE, fates == _Fate.REJECTED)
    )
    return Histogram(
        low=edges[0],
        high=edges[-1],
        replayed=replayed,
        accepted=accepted,
        rejected=rejected,
        threshold=threshold[0] if threshold.size else None,
    )
