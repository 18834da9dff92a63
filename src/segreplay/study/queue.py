"""Working through a queue of experiments, each job in a clone of its own.

`dvc queue` starts every stage in a new process and rewrites dvc.lock after each, which for ten steps
costs more than the training. A job here runs the stages in one process, and has DVC save the result once.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import NamedTuple

from dvc.repo import Repo
from dvc.utils.hydra import apply_overrides

from segreplay import layout
from segreplay.progress import say
from segreplay.study.project import Project, git

_ALONE = threading.Lock()


class Entry(NamedTuple):
    name: str
    overrides: list[str]
    variant: tuple[str, ...]


class Clone:
    """A copy of the project that shares its DVC cache, store and input folders."""

    def __init__(self, project: Project, root: Path, threads: int) -> None:
        self.project, self.folder = project, root / project.prefix
        self.variant: tuple[str, ...] | None = None
        self.environment = os.environ | {"DVC_ROOT": str(project.folder)}
        self.threads = {"OMP_NUM_THREADS": os.environ.get("OMP_NUM_THREADS", str(threads))}
        git(root.parent, "clone", "--shared", "--no-checkout", project.git_folder, root.name)
        git(root, "checkout", "--detach", project.head)
        git(root, "read-tree", "--reset", "-u", project.snapshot)
        self.params = (self.folder / layout.PARAMS).read_bytes()
        with Repo(str(project.folder)) as original, Repo(str(self.folder)) as copy:  # noqa: SIM117
            with copy.config.edit("local") as config:
                config["cache"]["dir"] = original.cache.local_cache_dir

    def run(self, entry: Entry, log: Path) -> None:
        (self.folder / layout.PARAMS).write_bytes(self.params)
        (self.folder / "dvc.lock").unlink(missing_ok=True)
        apply_overrides(self.folder / layout.PARAMS, entry.overrides)
        with log.open("wb") as output:

            def python(*arguments: str, **environment: str) -> None:
                command = [sys.executable, "-m", *arguments]
                environment = self.environment | environment
                subprocess.run(
                    command, cwd=self.folder, env=environment, stdout=output, stderr=output, check=True
                )

            if entry.variant != self.variant:
                # One crawl at a time keeps to a service's rate, and fills the store for the other jobs.
                with _ALONE:
                    python("pipeline.runner", "embed")
                self.variant = entry.variant
            python("pipeline.runner", **self.threads)
            git(self.folder, "add", "--all")
            python("dvc", "exp", "save", "--force", "--name", entry.name)
        ref = git(self.folder, "for-each-ref", "--format=%(refname)", f"refs/exps/*/*/{entry.name}")
        git(self.folder, "push", "--no-verify", "origin", ref)


def run_queue(project: Project, entries: Sequence[Entry], jobs: int) -> dict[str, Path]:
    """Returns the log of each experiment that failed. Those that finish are kept, even after a kill."""
    scratch = project.folder / ".dvc/tmp/study"
    scratch.mkdir(parents=True, exist_ok=True)
    jobs = min(jobs, len(entries))
    failed: dict[str, Path] = {}
    idle: SimpleQueue[Clone] = SimpleQueue()

    def run(entry: Entry) -> None:
        clone, log = idle.get(), scratch / f"{entry.name}.log"
        try:
            clone.run(entry, log)
        except subprocess.CalledProcessError:
            failed[entry.name] = log
        finally:
            idle.put(clone)

    with TemporaryDirectory(dir=scratch) as clones, ThreadPoolExecutor(jobs) as pool:
        for job in range(jobs):
            idle.put(Clone(project, Path(clones, f"job{job}"), max(1, (os.cpu_count() or 1) // jobs)))
        for number, (entry, _) in enumerate(zip(entries, pool.map(run, entries), strict=True), 1):
            say(f"[{number}/{len(entries)}] {entry.name} {'failed' if entry.name in failed else 'finished'}")
    return failed
