"""Finding the nouns of a caption."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

# Left in, "image" would be the first noun of every caption.
OPENING = re.compile(r"^\W*(an? |the |this )?(image|photo|photograph|picture) (of|shows) ")
WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
ARTICLES = ("a", "an", "the")
LEADS_TO_NOUN = re.compile(r"((CC )?(JJ.?|VBN|VBG) )*NN")


class Noun(NamedTuple):
    word: str
    plural: bool


def nouns(caption: str) -> list[str]:
    return [noun.word for noun in find_nouns(caption)]


def find_nouns(caption: str) -> list[Noun]:
    """In order, in lower case. An unknown word is taken for a noun."""
    words = WORD.findall(OPENING.sub("", re.sub(r"['\u2019]s\b", "", caption.lower())))
    tags = [lexicon().get(word, "NNS" if word.endswith("s") else "NN") for word in words]
    found, wanted = [], False
    for at, (word, tag) in enumerate(zip(words, tags, strict=True)):
        noun = tag.startswith("NN") or (wanted and _stands_for_noun(tag, tags[at + 1 : at + 6]))
        if noun:
            found.append(Noun(word, tag in ("NNS", "NNPS")))
        wanted = word in ARTICLES or (wanted and not noun)
    return found


def _stands_for_noun(tag: str, following: list[str]) -> bool:
    """After an article. The lexicon has a word's commonest tag, which is wrong in "a bear", "an orange"."""
    return tag in ("VB", "VBP") or (tag in ("JJ", "VBG") and not LEADS_TO_NOUN.match(" ".join(following)))


@cache
def lexicon() -> dict[str, str]:
    """The Penn tags of TextBlob's PatternTagger. Importing TextBlob would import NLTK and SciPy."""
    path = distribution("textblob").locate_file("textblob/en/en-lexicon.txt")
    text = Path(str(path)).read_text(encoding="utf-8")
    return dict(line.split()[:2] for line in text.splitlines() if line and not line.startswith(";;;"))
