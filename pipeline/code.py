"""Writes, for each stage, the hash of every source and data file that it imports.

A stage depends on its own list, so an edit reruns just the stages that it can affect. The files are
not named in dvc.yaml because DVC rewrites all of dvc.lock after every stage: with some thirty
files for each of ten steps' stages, that takes longer than the stages do.
"""

import ast
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from pipeline import PROJECT
from pipeline.stages import STAGES
from segreplay import layout
from segreplay.files import file_hash, write_json
from segreplay.params.settings import Settings

_ROOTS = {"pipeline": PROJECT, "segreplay": PROJECT / "src"}
# Every stage is handed all the parameters, but reads only those sections whose types it imports itself.
_SETTINGS = PROJECT / "src/segreplay/params/settings.py"


def main(settings: Settings) -> None:
    _needs.cache_clear()
    for stage in STAGES[1:]:
        files = sorted(stage_files(stage))
        hashes = {path.relative_to(PROJECT).as_posix(): file_hash(path) for path in files}
        write_json(layout.CODE / f"{stage}.json", hashes)


def stage_files(stage: str) -> set[Path]:
    found, waiting = set(), {PROJECT / "pipeline" / f"{stage}.py"}
    while waiting:
        found |= waiting
        modules = [path for path in waiting if path.suffix == ".py" and path != _SETTINGS]
        waiting = {need for path in modules for need in _needs(path)} - found
    return found


@cache
def _needs(module: Path) -> set[Path]:
    """The modules that a module imports anywhere in its text, and the data beside it that it names."""
    needs: set[Path] = set()
    texts = set()
    for node in ast.walk(ast.parse(module.read_bytes())):
        if isinstance(node, ast.Import):
            needs.update(path for alias in node.names for path in _module_files(alias.name))
        elif isinstance(node, ast.ImportFrom):
            needs.update(
                path for alias in node.names for path in _module_files(f"{node.module}.{alias.name}")
            )
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            texts.add(node.value.partition("/")[0])
    for entry in module.parent.iterdir():
        if entry.name in texts and not (entry / "__init__.py").exists():
            needs.update(path for path in (entry, *entry.rglob("*")) if path.is_file())
    return needs


def _module_files(name: str) -> Iterator[Path]:
    """The project's files that importing a dotted name runs."""
    parts = name.split(".")
    if parts[0] in _ROOTS:
        for depth in range(1, len(parts) + 1):
            stem = _ROOTS[parts[0]].joinpath(*parts[:depth])
            yield from filter(Path.is_file, (stem / "__init__.py", stem.with_suffix(".py")))
