"""LfW's caption filter: two nouns are alike if their hypernyms lie at the same depths of WordNet."""

from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np

from segreplay.captions.tagger import find_nouns
from segreplay.captions.wordnet_files import wordnet

Variant = Literal["thesis", "code"]
DEPTHS = 32  # WordNet's deepest noun is at 19


def wordnet_scores(
    source_captions: Sequence[str],
    candidate_captions: Sequence[str],
    variant: Variant = "thesis",
    source_classes: Sequence[Sequence[str]] = (),
) -> np.ndarray:
    """(N,) the best similarity of a source word to a candidate word in each pair; 0 without words.

    `thesis` compares the first two nouns of the two captions. `code` compares the plain names in
    `source_classes`, one list for each pair, with the candidate's first singular noun.
    """
    read = chain(candidate_captions, source_captions if variant == "thesis" else ())
    words = {caption: _compared_words(caption, variant) for caption in set(read)}
    if variant == "thesis":
        sources = [words[caption] for caption in source_captions]
    else:
        # The released code says "table" for "dining table".
        sources = [[name.lower().split()[-1] for name in names] for names in source_classes]
    return _best_similarity(sources, [words[caption] for caption in candidate_captions], variant)


def histogram(depths: Sequence[int], variant: Variant) -> np.ndarray:
    """(DEPTHS,) unit length, or zero. The released code weights each hypernym by its depth."""
    counts = np.bincount(np.array(depths, int), minlength=DEPTHS)
    weighted = counts * np.arange(DEPTHS) if variant == "code" else counts
    return weighted / (np.linalg.norm(weighted) or 1)


def _compared_words(caption: str, variant: Variant) -> list[str]:
    found = find_nouns(caption)
    if variant == "code":
        return [word for word, plural in found if not plural][:1]
    return [wordnet().singular(word) if plural else word for word, plural in found[:2]]


def _best_similarity(left: list[list[str]], right: list[list[str]], variant: Variant) -> np.ndarray:
    lexicon = wordnet()
    ids = {word: index for index, word in enumerate(set(chain(*left, *right)))}
    vectors = np.reshape([histogram(lexicon.hypernym_depths(word), variant) for word in ids], (-1, DEPTHS))
    pairs = [
        (row, ids[one], ids[other])
        for row, (ones, others) in enumerate(zip(left, right, strict=True))
        for one in ones
        for other in others
    ]
    rows, first, second = np.array(pairs, int).reshape(-1, 3).T
    scores = np.zeros(len(left))
    np.maximum.at(scores, rows, np.einsum("nd,nd->n", vectors[first], vectors[second]))
    return scores
