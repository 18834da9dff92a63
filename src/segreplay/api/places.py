"""Where the commands may write, and which store they use."""

import os
from pathlib import Path

from platformdirs import user_cache_path

from segreplay import layout
from segreplay.errors import SegreplayError
from segreplay.model_folder import check_unused
from segreplay.store import Store

StrPath = str | os.PathLike[str]


def in_project() -> bool:
    return layout.PARAMS.is_file() and Path("src/segreplay").is_dir()


def open_store(folder: StrPath | None = None) -> Store:
    """`folder`, else $SEGREPLAY_STORE, else the store of the project here, else the user's cache."""
    if folder is not None:
        return Store(Path(folder))
    if os.environ.get("SEGREPLAY_STORE") or in_project():
        return Store()
    return Store(user_cache_path("segreplay"))


def claim_folder(out: Path, *inputs: Path) -> None:
    """Refuse now a new folder that could not be written after the long work, or would change an input."""
    check_unused(out)
    for folder in inputs:
        if out.resolve().is_relative_to(folder.resolve()):
            raise SegreplayError(f"{out}: lies in {folder}, which is only read. Name a folder outside it.")
    nearest = next(parent for parent in out.resolve().parents if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SegreplayError(
            f"{out}: cannot be made, as {nearest} is no folder you may write in. Name another."
        )


def claim_file(out: Path, suffix: str) -> None:
    """The suffix keeps a slip of the hand from replacing a photo, a record or a model's file."""
    if out.suffix.lower() != suffix or out.is_dir():
        raise SegreplayError(f"{out}: not the name of a {suffix} file. Give one that ends in {suffix}.")
