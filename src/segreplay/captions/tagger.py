"""Finding the nouns of a caption."""

import re
from functools import cache
from importlib.metadata import distribution
from typing import NamedTuple

from segreplay.captions.wordnet_files import WordNet

# Left in, "image" would be the first noun of every caption.
OPENING = re.compile(r"^\W*(an? |the )?(image|photo|photograph|picture) (of|shows) ")
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
ARTICLES = ("a", "an", "the")


class Noun(NamedTuple):
    lemma: str
    plural: bool


def find_nouns(caption: str, wordnet: WordNet) -> list[Noun]:
    words = WORD.findall(OPENING.sub("", re.sub(r"['\u2019]s\b", "", caption.lower())))
    tags = [_lexicon().get(word) or _guess(word, wordnet) for word in words]
    nouns, headless = [], False
    for word, tag, following in zip(words, tags, [*tags[1:], ""], strict=False):
        # The lexicon holds each word's commonest tag, which is not a noun's in "a bear" or "an orange".
        ends_phrase = not following.startswith(("NN", "JJ"))
        noun = tag.startswith("NN") or (headless and ends_phrase and word in wordnet)
        if noun:
            plural = tag in ("NNS", "NNPS")
            nouns.append(Noun(wordnet.singular(word) if plural else word, plural))
        headless = word in ARTICLES or (headless and not noun)
    return nouns


def _guess(word: str, wordnet: WordNet) -> str:
    if word in wordnet:
        return "NN"
    return "NNS" if wordnet.singular(word) != word else "FW"


@cache
def _lexicon() -> dict[str, str]:
    """The Penn tags of TextBlob's PatternTagger. Importing TextBlob would import NLTK and SciPy."""
    text = distribution("textblob").locate_file("textblob/en/en-lexicon.txt").read_text(encoding="utf-8")
    return dict(line.split()[:2] for line in text.splitlines() if line and not line.startswith(";;;"))
