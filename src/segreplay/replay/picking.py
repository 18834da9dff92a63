"""From scores to verdicts. Each rule returns a verdict for every trial, and the trials to replay."""

from typing import NamedTuple

import numpy as np

from segreplay.replay.candidates import Candidates
from segreplay.replay.replay_set import Verdict

CODE = {verdict: np.int8(code) for code, verdict in enumerate(Verdict)}


class Picks(NamedTuple):
    verdicts: np.ndarray  # (trials,) values of CODE
    replayed: np.ndarray  # trials, by class and in the order picked


def pick_ranked(
    candidates: Candidates,
    scores: np.ndarray,
    accepted: np.ndarray,
    per_class: int,
    floor: float,
    rng: np.random.Generator,
) -> Picks:
    """Give each photo to its best trial, then take each class's best photos, accepted ones first.

    A class with too few is topped up to `floor` times its budget, or times its photos if they are fewer.
    """
    photo = candidates.photo[candidates.result]
    merit = _merit(accepted, scores, rng)
    best = np.zeros(photo.max(initial=0) + 1, np.uint64)
    np.maximum.at(best, photo, merit)
    speaks = np.flatnonzero(merit == best[photo])
    speaks = speaks[np.argsort(~merit[speaks])]
    speaks = speaks[np.argsort(candidates.class_id[speaks].astype(np.uint16), kind="stable")]

    classes, passed = candidates.class_id[speaks], accepted[speaks]
    counts = np.bincount(classes)
    place = np.arange(len(speaks)) - (counts.cumsum() - counts)[classes]
    taken = place < np.where(passed, per_class, np.ceil(floor * np.minimum(counts, per_class))[classes])
    verdicts = np.full(len(photo), CODE[Verdict.DUPLICATE])
    verdicts[speaks] = np.where(
        passed,
        np.where(taken, CODE[Verdict.KEPT], CODE[Verdict.OVER_BUDGET]),
        np.where(taken, CODE[Verdict.TOPPED_UP], CODE[Verdict.REJECTED]),
    )
    return Picks(verdicts, speaks[taken])


def _merit(accepted: np.ndarray, scores: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Distinct integers that order trials by acceptance, then score, then chance.

    Sorting one integer is many times faster than sorting by three keys.
    """
    bits = scores.astype(np.float32).view(np.uint32)
    ordered = np.where(bits >> 31, ~bits, bits | 1 << 31)  # a float's bits, made to rise with its value
    chance = rng.permutation(len(scores)).view(np.uint64)
    return accepted.astype(np.uint64) << 63 | ordered.astype(np.uint64) << 31 | chance


def pick_first(
    candidates: Candidates, accepted: np.ndarray, per_class: int, per_query: int, rng: np.random.Generator
) -> Picks:
    """The thesis's rule: walk each class's queries, shuffled, and take the first accepted result of each.

    A result is accepted if any class of its source image accepts it. A class name is its class's only
    query, and gives as many results as the budget holds.
    """
    query, result = candidates.query, candidates.result
    passed = np.bincount(result[accepted], minlength=len(query)) > 0
    before = passed.cumsum() - passed
    allowed = np.array([len(query) if entry is None else per_query for *_, entry in candidates.queries], int)
    first = passed & (before - before[np.searchsorted(query, query)] < allowed[query])
    verdicts = np.where(passed, CODE[Verdict.NOT_FIRST], CODE[Verdict.REJECTED])[result]

    offered = np.flatnonzero(first[result])
    shuffled = rng.permutation(len(candidates.queries))
    # In steps: mypy spends minutes on numpy's overloads when the indices are nested.
    asked: np.ndarray = query[result[offered]]
    turn: np.ndarray = shuffled[asked]
    order: np.ndarray = np.lexsort((turn, candidates.class_id[offered]))
    offered = offered[order]
    taken = np.zeros(candidates.photo.max(initial=0) + 1, bool)
    replayed = []
    for walk in np.split(offered, np.flatnonzero(np.diff(candidates.class_id[offered])) + 1):
        photos = candidates.photo[result[walk]]
        fresh = np.sort(np.unique(photos, return_index=True)[1])
        fresh = fresh[~taken[photos[fresh]]][:per_class]
        taken[photos[fresh]] = True
        replayed.append(walk[fresh])
    seen = taken[candidates.photo[result[offered]]]
    verdicts[offered] = np.where(seen, CODE[Verdict.DUPLICATE], CODE[Verdict.OVER_BUDGET])
    kept = np.concatenate(replayed)
    verdicts[kept] = CODE[Verdict.KEPT]
    return Picks(verdicts, kept)
