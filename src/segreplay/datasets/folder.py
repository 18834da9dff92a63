"""Finding the file that a list means, however the list spells it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from segreplay.datasets.masks import ARRAY_SUFFIXES
from segreplay.errors import DatasetError
from segreplay.images import SUFFIXES, list_photos

_SUFFIXES = {*SUFFIXES, *ARRAY_SUFFIXES}


class Folder:
    """Files by name, with or without their suffix and leading folders, in any letter case."""

    def __init__(self, root: Path, paths: Iterable[Path]) -> None:
        self.root = root
        self.paths = list(paths)
        self._whole: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        self._ends: dict[tuple[str, ...], list[Path]] = defaultdict(list)
        for path in self.paths:
            parts = _parts(self.name(path))
            self._whole[parts].append(path)
            for start in range(1, len(parts)):
                self._ends[parts[start:]].append(path)

    @classmethod
    def of_photos(cls, root: Path) -> Folder:
        return cls(root, list_photos(root))

    def name(self, path: Path) -> str:
        """The path inside the folder, without its suffix."""
        return "/".join((*path.parts[len(self.root.parts) : -1], path.stem))

    def find(self, name: str) -> Path | None:
        name = name.replace("\\", "/")
        stem, dot, suffix = name.rpartition(".")
        for spelling in (name, stem) if dot + suffix.lower() in _SUFFIXES else (name,):
            if found := self._matches(_parts(spelling)):
                exact = [path for path in found if name.rpartition("/")[2] in (path.name, path.stem)]
                if len(exact or found) > 1:
                    raise DatasetError(f"{name} could be {found[0]} or {found[1]}. Rename or remove one.")
                return (exact or found)[0]
        return None

    def _matches(self, parts: tuple[str, ...]) -> list[Path] | None:
        shorter = (self._whole.get(parts[start:]) for start in range(1, len(parts)))
        return self._whole.get(parts) or self._ends.get(parts) or next(filter(None, shorter), None)


def subfolder(root: Path, *names: str) -> Path | None:
    """The first of those folders that exists, in any letter case."""
    present = {path.name.lower(): path for path in root.iterdir() if path.is_dir()}
    return next((present[name.lower()] for name in names if name.lower() in present), None)


def subfolders(root: Path) -> list[Path]:
    return sorted(
        path for path in root.iterdir() if path.is_dir() and not path.name.startswith((".", "__MACOSX"))
    )


def _parts(name: str) -> tuple[str, ...]:
    # macOS stores accents apart from their letters; lists have them joined.
    return tuple(
        part for part in unicodedata.normalize("NFKC", name).casefold().split("/") if part not in ("", ".")
    )
