"""What is known of a class: its name and the phrases that describe it to a language model."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from unicodedata import normalize


@dataclass(frozen=True)
class ClassInfo:
    name: str
    synonyms: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", normalize("NFC", self.name))  # macOS splits accents from letters
        object.__setattr__(self, "synonyms", tuple(self.synonyms))  # JSON hands back a list

    @property
    def phrases(self) -> tuple[str, ...]:
        """The name in plain English, then its synonyms."""
        entry = _voc_entries().get(name_key(self.name))
        plain = entry["phrase"] if entry else " ".join(self.name.replace("_", " ").split())
        return tuple(dict.fromkeys([plain, *self.synonyms]))


BACKGROUND = ClassInfo("background")


def name_key(name: str) -> str:
    """Equal for spellings of one name: `Dining table`, `dining_table` and `diningtable`."""
    return "".join(normalize("NFKC", name).casefold().replace("_", " ").replace("-", " ").split())


def class_info(name: str) -> ClassInfo:
    """The class of a bare name. One of VOC's names brings its synonyms."""
    entry = _voc_entries().get(name_key(name))
    return ClassInfo(name.strip(), tuple(entry["synonyms"].split("|")) if entry else ())


def voc_classes() -> tuple[ClassInfo, ...]:
    """VOC's 20 classes in their usual order, without the background."""
    return tuple(class_info(entry["name"]) for entry in _voc_entries().values())


def nearest_name(name: str, classes: Iterable[ClassInfo]) -> str:
    """The class that a misspelt name, or a synonym, most likely means."""
    names = {name_key(phrase): info.name for info in classes for phrase in (*info.phrases, info.name)}
    return names[get_close_matches(name_key(name), names, n=1, cutoff=0)[0]]


@cache
def _voc_entries() -> dict[str, dict[str, str]]:
    lines = Path(__file__).with_name("voc_classes.csv").read_text(encoding="utf-8").splitlines()
    return {entry["name"]: entry for entry in csv.DictReader(lines)}
