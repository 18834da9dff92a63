"""Runs dvc.yaml's stages in this process and without DVC, for studies: python3 -m pipeline runner SHELF.

Each stage's outputs are kept in the folder SHELF, under the hash of all that the stage declares. Runs
that share a shelf, even at the same time, compute what they have in common once.
"""

import re
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from filelock import FileLock

from pipeline import PROJECT
from pipeline.stages import run_stage
from segreplay.errors import SegreplayError
from segreplay.files import file_hash, text_hash
from segreplay.params.base import ParamsFile, parse_yaml
from segreplay.params.settings import Settings
from segreplay.progress import say
from segreplay.study.project import listing_hash

_OWN = ["python3", "-m", "pipeline"]


@dataclass(frozen=True)
class Stage:
    name: str
    command: list[str]
    deps: list[Path]
    params: dict[str, Any]
    outs: list[Path]

    def key(self) -> str:
        return text_hash(self.command, self.params, self.outs[0].as_posix(), list(map(_content, self.deps)))

    def run(self) -> None:
        say(f"Running stage '{self.name}'")
        for path in self.outs:
            _remove(path)
        if self.command[: len(_OWN)] == _OWN:
            run_stage(*self.command[len(_OWN) :])
        elif subprocess.run(self.command).returncode:
            raise SegreplayError(f"{self.name}: `{shlex.join(self.command)}` failed; its message is above.")


def main(settings: Settings, shelf: str) -> None:
    for stage in stages(ParamsFile()):
        reproduce(stage, Path(shelf))


def stages(params: ParamsFile) -> Iterator[Stage]:
    """Every stage with its `${...}` filled in, each after those that it depends on."""
    for group, definition in parse_yaml((PROJECT / "dvc.yaml").read_bytes())["stages"].items():
        if "foreach" not in definition:
            yield _stage(group, definition, params.values)
            continue
        steps = _look_up(params.values, definition["foreach"][2:-1])
        for key in sorted(steps, key=lambda key: (len(key), key)):  # step9 before step10
            yield _stage(f"{group}@{key}", definition["do"], params.values | {"key": key, "item": steps[key]})


def reproduce(stage: Stage, shelf: Path) -> None:
    if stage.name == "inputs":  # its links are not among its outputs
        return stage.run()
    kept = shelf / stage.key()
    # Two crawls at once would go at twice the pace that a service allows.
    alone = FileLock(shelf / "crawl.lock") if stage.name == "crawl" else nullcontext()
    with FileLock(kept.with_suffix(".lock")):
        if kept.exists():
            for path in stage.outs:
                _copy(kept / path, path)
            return
        with alone:
            stage.run()
        partial = Path(mkdtemp(dir=shelf))
        for path in stage.outs:
            _copy(path, partial / path)
        partial.rename(kept)


def _stage(name: str, definition: dict[str, Any], values: dict[str, Any]) -> Stage:
    def fill(entry: str | dict[str, Any]) -> str:
        text = entry if isinstance(entry, str) else next(iter(entry))
        return re.sub(r"\$\{(.+?)\}", lambda match: str(_look_up(values, match[1])), text)

    return Stage(
        name,
        shlex.split(fill(definition["cmd"])),
        [Path(fill(entry)) for entry in definition["deps"]],
        {key: _look_up(values, key) for key in definition.get("params", ())},
        [Path(fill(entry)) for kind in ("outs", "metrics", "plots") for entry in definition.get(kind, ())],
    )


def _look_up(values: Any, key: str) -> Any:
    for name in key.split("."):
        values = values[name]
    return values


def _content(path: Path) -> object:
    if path.is_symlink():
        return listing_hash(path)
    if path.is_dir():
        return {entry.name: _content(entry) for entry in path.iterdir() if entry.name != "__pycache__"}
    return file_hash(path)


def _copy(source: Path, target: Path) -> None:
    _remove(target)
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target)
    else:
        shutil.copy2(source, target)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
