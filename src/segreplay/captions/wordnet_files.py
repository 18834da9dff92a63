"""The nouns of WordNet 3, read straight from its files: NLTK takes seconds to start, in every stage."""

import os
from functools import cache
from pathlib import Path

from segreplay.errors import ModelError

FILES = ("index.noun", "data.noun", "noun.exc")
PLURAL_ENDINGS = (
    ("s", ""),
    ("ses", "s"),
    ("xes", "x"),
    ("zes", "z"),
    ("ches", "ch"),
    ("shes", "sh"),
    ("men", "man"),
    ("ies", "y"),
)


def wordnet_folder() -> Path:
    folder = Path(os.environ.get("WNSEARCHDIR") or "/usr/share/wordnet")
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise ModelError(
            f"{folder}: has no {missing[0]}, and the wordnet selector needs WordNet. Run "
            "`sudo apt-get install wordnet-base`, or set WNSEARCHDIR to the dict folder of WordNet 3."
        )
    return folder


class WordNet:
    """A sense is its byte offset in data.noun."""

    def __init__(self, folder: Path) -> None:
        index, self._data, irregular = ((folder / name).read_bytes() for name in FILES)
        entries = (line.partition(" ") for line in index.decode().splitlines())
        self._index = {word: rest for word, _, rest in entries if word}
        self._singulars = {words[0]: words[1:] for words in map(str.split, irregular.decode().splitlines())}
        self._depths: dict[int, int] = {}

    def __contains__(self, word: str) -> bool:
        return word in self._index

    def singular(self, plural: str) -> str:
        """The word itself if WordNet knows no singular of it."""
        regular = [plural.removesuffix(old) + new for old, new in PLURAL_ENDINGS if plural.endswith(old)]
        return next((word for word in self._singulars.get(plural, regular) if word in self), plural)

    def hypernym_depths(self, word: str) -> list[int]:
        """The depth of every ancestor of the word's first sense; none for an unknown word."""
        if word not in self:
            return []
        _, count, *fields = self._index[word].split()
        ancestors: set[int] = set()
        level = {int(fields[-int(count)])}
        while level := {parent for sense in level for parent in self._parents(sense)}:
            ancestors |= level
        return sorted(map(self._depth, ancestors))

    def _parents(self, sense: int) -> list[int]:
        fields = self._data[sense : self._data.index(b"|", sense)].split()
        return [int(fields[at + 1]) for at, field in enumerate(fields) if field in (b"@", b"@i")]

    def _depth(self, sense: int) -> int:
        """The longest path to the root."""
        if sense not in self._depths:
            self._depths[sense] = 1 + max(map(self._depth, self._parents(sense)), default=-1)
        return self._depths[sense]


@cache
def wordnet() -> WordNet:
    return WordNet(wordnet_folder())
