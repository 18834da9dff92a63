"""Removes the two files that DVC writes in place, if a kill or a full disk cut one short.

Nothing is lost: DVC then takes each finished stage from its run cache.
"""

import json
from collections.abc import Callable
from pathlib import Path

from dvc.schema import COMPILED_LOCKFILE_SCHEMA
from ruamel.yaml import YAMLError
from voluptuous import Invalid

from segreplay.params.base import parse_yaml
from segreplay.params.settings import Settings
from segreplay.progress import say

_READERS: dict[Path, Callable[[bytes], object]] = {
    Path("dvc.lock"): lambda content: COMPILED_LOCKFILE_SCHEMA(parse_yaml(content)),
    Path(".dvc/tmp/rwlock"): json.loads,
}


def main(settings: Settings) -> None:
    for path in filter(Path.exists, _READERS):
        try:
            _READERS[path](path.read_bytes())
        except YAMLError, Invalid, ValueError:
            path.unlink()
            say(f"Removed {path}, which was damaged.")
