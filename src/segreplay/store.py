"""The content-addressed store under DVC's cache: downloads, search replies and per-image model outputs.

It survives DVC's deletion of outputs, every write is atomic, and several runs may share it.
A *space* names a kind of value together with the model and settings that made it. Whatever is
computed from a photo has that photo's hash as its key, so that pruning a photo finds all of it.

    records.sqlite          small values: records(space, key, value, created)
    files/SPACE/KE/KEY      large values
"""

import os
import sqlite3
import threading
import time
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from segreplay.errors import SegreplayError
from segreplay.files import atomic_path

_SCHEMA = """CREATE TABLE IF NOT EXISTS records (
    space TEXT NOT NULL, key TEXT NOT NULL, value BLOB NOT NULL, created REAL NOT NULL,
    PRIMARY KEY (space, key))"""


def default_root() -> Path:
    """$SEGREPLAY_STORE, or data/store in the real project, also from a queued experiment's copy."""
    return Path(os.environ.get("DVC_ROOT", ".")) / (os.environ.get("SEGREPLAY_STORE") or "data/store")


class Store:
    def __init__(self, root: Path | None = None) -> None:
        self.root = (root or default_root()).absolute()
        self._local = threading.local()

    def get(self, space: str, keys: Iterable[str]) -> dict[str, bytes]:
        """The values of those keys that have one."""
        wanted = list(dict.fromkeys(keys))
        found: dict[str, bytes] = {}
        for start in range(0, len(wanted), 500):
            part = wanted[start : start + 500]
            marks = ",".join("?" * len(part))
            sql = f"SELECT key, value FROM records WHERE space = ? AND key IN ({marks})"
            found.update(self.execute(sql, [(space, *part)]))
        return found

    def put(self, space: str, values: Mapping[str, bytes]) -> None:
        rows = [(space, key, value, time.time()) for key, value in values.items()]
        self.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", rows)

    def execute(self, sql: str, arguments: Iterable[tuple] = ((),)) -> list[tuple]:
        """Run a statement once for each tuple of arguments, in one transaction."""
        try:
            with self._database() as database:
                return [row for values in arguments for row in database.execute(sql, values)]
        except sqlite3.Error as error:
            raise SegreplayError(
                f"{self.root / 'records.sqlite'}: {error}. Free some disk space, or point "
                "SEGREPLAY_STORE at another folder, and run again."
            ) from error

    def path(self, space: str, key: str) -> Path:
        return self.root / "files" / space / key[:2] / key

    def save_array(self, space: str, key: str, array: np.ndarray) -> None:
        with atomic_path(self.path(space, key)) as partial, partial.open("wb") as file:
            np.save(file, array)

    def load_array(self, space: str, key: str) -> np.ndarray:
        return np.load(self.path(space, key))

    def _database(self) -> sqlite3.Connection:
        if not hasattr(self._local, "database"):
            from filelock import FileLock

            self.root.mkdir(parents=True, exist_ok=True)
            database = sqlite3.connect(self.root / "records.sqlite", timeout=120)
            # Switching a new database to WAL ignores the timeout, so openers take turns.
            with FileLock(self.root / "locks" / "opening"):
                database.execute("PRAGMA journal_mode = WAL")
                database.execute(_SCHEMA)
            database.execute("PRAGMA synchronous = NORMAL")
            self._local.database = database
        return self._local.database
