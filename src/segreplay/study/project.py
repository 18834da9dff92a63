"""The DVC project that a study runs in, and the experiments that it already has."""

import os
import subprocess
from functools import cached_property
from pathlib import Path

from segreplay import layout
from segreplay.errors import SegreplayError
from segreplay.files import text_hash
from segreplay.params.settings import Settings

_CODE = ("dvc.yaml", "pipeline", "src")


def git(folder: Path, *arguments: str) -> str:
    done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SegreplayError(
            f"{folder}: `git {' '.join(arguments)}` failed: {done.stderr.strip()}\n"
            "Experiments need a git repository in which the project has been committed."
        )
    return done.stdout.strip()


def listing_hash(root: Path) -> str:
    """Changes with the name, size or time of a file, or of any file in a folder. It reads none of them."""
    inside = (Path(folder, name) for folder, _, names in os.walk(root, followlinks=True) for name in names)
    stats = {str(file.relative_to(root)): file.stat() for file in (root, *inside) if file.is_file()}
    return text_hash({name: (stat.st_size, stat.st_mtime_ns) for name, stat in stats.items()})


class Project:
    """The workspace as it was when the study began. Nothing here changes its files."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "dvc.yaml").exists():
            raise SegreplayError(f"{folder.absolute()}: no dvc.yaml here. Run this in the project's folder.")
        self.folder = folder.absolute()
        self.head = git(folder, "rev-parse", "HEAD")
        self.prefix = git(folder, "rev-parse", "--show-prefix")
        self.git_folder = git(folder, "rev-parse", "--path-format=absolute", "--git-common-dir")
        # A commit with the uncommitted edits too. It is on no branch, so nobody's name is needed for it.
        nobody = ["-c", "user.name=segreplay", "-c", "user.email=segreplay@localhost"]
        git(folder, "status")  # refreshes the index: `stash create` fails on files that were only touched
        self.snapshot = git(folder, *nobody, "stash", "create") or self.head
        self._listings: dict[Path, str] = {}

    def identity(self, settings: Settings) -> str:
        """Equal for experiments with the same code, parameters and input files."""
        inputs = [self._listing(path) for path in settings.inputs.values() if path]
        return text_hash(self._code, settings.model_dump(mode="json"), inputs)[:10]

    def experiments(self) -> dict[str, str]:
        """Each finished experiment's git ref by the identity that ends its name, from any commit."""
        refs = git(self.folder, "for-each-ref", "--format=%(refname)", "refs/exps").splitlines()
        return {ref.rpartition("-")[2]: ref for ref in refs}

    def read(self, ref: str, path: Path) -> str:
        """A file that an experiment keeps in git."""
        return git(self.folder, "show", f"{ref}:./{path.as_posix()}")

    @cached_property
    def _code(self) -> str:
        return git(self.folder, "ls-tree", self.snapshot, *_CODE)

    def _listing(self, path: Path) -> str:
        if path.is_relative_to(layout.DEMO):
            return ""  # drawn by the code
        if path not in self._listings:
            self._listings[path] = listing_hash(self.folder / path.expanduser())
        return self._listings[path]
