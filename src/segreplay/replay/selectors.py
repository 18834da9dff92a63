"""The selectors: a score and a threshold for every trial, as array operations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa

from segreplay.params.selector import SelectorParams
from segreplay.replay.adversarial import dataset_likelihood
from segreplay.replay.candidates import Candidates
from segreplay.replay.memory import StepMemory
from segreplay.replay.pca import Pca
from segreplay.replay.prototypes import join_prototypes, unit

# The thesis's best settings. WordNet's is LfW's; the discriminator's is even odds.
BEST_N = {"prototype_image": 0.0, "prototype_text": 0.0, "pca_image": -1.5, "pca_text": -1.0}
BEST_THRESHOLD = {
    "image_image": 0.6,
    "image_text": 0.2,
    "text_image": 0.2,
    "text_text": 0.5,
    "wordnet": 0.6,
    "adversarial": 0.5,
}


class Captioner(NamedTuple):
    """Called only by the selectors that read a web photo's own caption."""

    captions: Callable[[pa.Table], Sequence[str]]  # for rows of the crawl
    vectors: Callable[[Sequence[str]], np.ndarray]


@dataclass(frozen=True)
class Evidence:
    """All that a selector may look at."""

    memories: Sequence[StepMemory]
    pca: Pca
    candidates: Candidates
    web: np.ndarray  # the unit vectors that `candidates.photo` points at
    captioner: Captioner


class Scores(NamedTuple):
    """Arrays with an entry for each trial."""

    score: np.ndarray
    threshold: np.ndarray
    accepted: np.ndarray


def score_candidates(evidence: Evidence, params: SelectorParams, seed: int) -> Scores:
    name, candidates = params.name, evidence.candidates
    if name in BEST_N:
        return _prototype_scores(evidence, name, BEST_N[name] if params.n is None else params.n)
    if name == "unfiltered":
        threshold, scores = -np.inf, -candidates.rank  # the search's own order is all there is to rank by
    else:
        threshold = BEST_THRESHOLD[name] if params.threshold is None else params.threshold
        if name == "adversarial":
            scores = dataset_likelihood(evidence.memories, candidates, evidence.web, params.core_odds, seed)
        elif name == "wordnet":
            scores = _wordnet_scores(evidence, params.wordnet)
        else:
            scores = _pair_scores(evidence, *name.split("_"))
    scores = scores.astype(np.float32)[candidates.result]
    thresholds = np.full_like(scores, threshold)
    return Scores(scores, thresholds, scores > thresholds if name == "wordnet" else scores >= thresholds)


def paired_dots(left: np.ndarray, rows: np.ndarray, right: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """left[rows[i]] · right[columns[i]] for each i, without a copy of a vector for every pair."""
    if len(right) <= 64:
        return (left @ right.T)[rows, columns]
    dots = np.empty(len(rows), np.float32)
    for start in range(0, len(rows), 128):  # blocks that stay in the processor's cache
        block = slice(start, start + 128)
        firsts: np.ndarray = left[rows[block]]  # annotated, or mypy spends minutes on the next call
        seconds: np.ndarray = right[columns[block]]
        np.vecdot(firsts, seconds, out=dots[block])
    return dots


def _prototype_scores(evidence: Evidence, name: str, n: float) -> Scores:
    candidates, side = evidence.candidates, name.split("_")[1]
    vectors, rows = _candidate_vectors(evidence, side)
    space = name.removeprefix("prototype_")
    if space != side:
        vectors = unit(getattr(evidence.pca, side)(vectors))
    prototypes = join_prototypes(memory.prototypes[space] for memory in evidence.memories)
    column = candidates.class_id - 1  # the background has no prototype
    scores = paired_dots(vectors, rows[candidates.result], unit(prototypes.vectors), column)
    thresholds = (prototypes.mean + n * prototypes.std)[column]
    # Where all of a class's captions are equal, the threshold is 1, and rounding must not fail that caption.
    return Scores(scores, thresholds, scores >= thresholds - 1e-6)


def _pair_scores(evidence: Evidence, source_side: str, web_side: str) -> np.ndarray:
    candidates = evidence.candidates
    sources = []
    for query, step in zip(candidates.queries, candidates.query_step, strict=True):
        memory = evidence.memories[step]
        if query.entry is None:  # a class name has no source image, so the prototype stands in
            sources.append(
                unit(memory.prototypes[source_side].vectors[query.classes[0] - memory.notes.n_old])
            )
        else:
            sources.append((memory.images if source_side == "image" else memory.texts)[query.entry])
    return paired_dots(*_candidate_vectors(evidence, web_side), np.stack(sources), candidates.query)


def _wordnet_scores(evidence: Evidence, variant: Literal["thesis", "code"]) -> np.ndarray:
    from segreplay.captions.wordnet import wordnet_scores

    candidates = evidence.candidates
    captions, rows = _candidate_captions(evidence)
    sources = [candidates.queries[query].text for query in candidates.query]
    classes = evidence.memories[-1].notes.classes
    names = [[classes[class_id].phrases[0] for class_id in query.classes] for query in candidates.queries]
    return wordnet_scores(
        sources, [captions[row] for row in rows], variant, [names[query] for query in candidates.query]
    )


def _candidate_vectors(evidence: Evidence, side: str) -> tuple[np.ndarray, np.ndarray]:
    """Unit vectors of the web photos or of their captions, and each result's row among them."""
    if side == "image":
        return evidence.web, evidence.candidates.photo
    captions, rows = _candidate_captions(evidence)
    return evidence.captioner.vectors(captions), rows


def _candidate_captions(evidence: Evidence) -> tuple[Sequence[str], np.ndarray]:
    """A caption for each distinct photo of these queries, and each result's place among them."""
    candidates = evidence.candidates
    _, first, rows = np.unique(candidates.photo, return_index=True, return_inverse=True)
    return evidence.captioner.captions(candidates.crawl_rows(first)), rows
