"""Working through a queue of experiments, each job in a clone of its own.

`dvc queue` starts every stage in a new process and rewrites dvc.lock after each, which for ten steps
costs more than the training. A job here runs the stages in one process, and has DVC save the result once.
"""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory

from dvc.repo import Repo

from segreplay import layout
from segreplay.params.overrides import write_overrides
from segreplay.progress import say
from segreplay.study.project import Project, git


class Clone:
    """A copy of the project that shares its DVC cache, store and input folders."""

    def __init__(self, project: Project, root: Path, threads: int) -> None:
        self.folder, self.shelf = root / project.prefix, root.with_name("shelf")
        as_dvc_sets = {"DVC_ROOT": str(project.folder), "DVC_STAGE": "runner"}
        self.environment = {"OMP_NUM_THREADS": str(threads), **os.environ, **as_dvc_sets}
        git(root.parent, "clone", "--shared", "--no-checkout", project.git_folder, root.name)
        git(root, "checkout", "--detach", project.head)
        git(root, "read-tree", "--reset", "-u", project.snapshot)
        self.params = (self.folder / layout.PARAMS).read_bytes()
        with Repo(str(project.folder)) as original, Repo(str(self.folder)) as copy:  # noqa: SIM117
            with copy.config.edit("local") as config:
                config["cache"]["dir"] = original.cache.local_cache_dir
                config["core"]["site_cache_dir"] = str(root.with_suffix(".state"))

    def run(self, name: str, overrides: Sequence[str], log: Path) -> None:
        (self.folder / layout.PARAMS).write_bytes(self.params)
        write_overrides(self.folder / layout.PARAMS, overrides)
        # Emptied of other scenarios' stages, but not removed: DVC saves only files that git already tracks.
        (self.folder / "dvc.lock").write_text("schema: '2.0'\nstages: {}\n")
        with log.open("wb") as output:

            def python(*arguments: str) -> None:
                command, environment = [sys.executable, "-m", *arguments], self.environment
                subprocess.run(
                    command, cwd=self.folder, env=environment, stdout=output, stderr=output, check=True
                )

            python("pipeline", "runner", str(self.shelf))
            git(self.folder, "add", "--all")
            python("dvc", "exp", "save", "--force", "--name", name)
        ref = git(self.folder, "for-each-ref", "--format=%(refname)", f"refs/exps/*/*/{name}")
        git(self.folder, "push", "--no-verify", "origin", ref)


def run_queue(project: Project, waiting: Mapping[str, Sequence[str]], jobs: int) -> None:
    """`waiting` maps an experiment's name to its overrides. Those that finish are kept, even after a kill."""
    scratch = project.folder / ".dvc/tmp/study"
    scratch.mkdir(parents=True, exist_ok=True)
    jobs, done = min(jobs, len(waiting)), count(1)
    idle: SimpleQueue[Clone] = SimpleQueue()

    def run(name: str) -> None:
        clone, log = idle.get(), scratch / f"{name}.log"
        try:
            clone.run(name, waiting[name], log)
            log.unlink()
            outcome = "finished"
        except subprocess.CalledProcessError:
            ending = log.read_text(encoding="utf-8", errors="replace").splitlines()[-3:]
            outcome = "\n  ".join([f"failed; {log} ends:", *ending])
        finally:
            idle.put(clone)
        say(f"[{next(done)}/{len(waiting)}] {name} {outcome}")

    with TemporaryDirectory(dir=scratch) as clones:
        for job in range(jobs):
            idle.put(Clone(project, Path(clones, f"job{job}"), max(1, (os.cpu_count() or 1) // jobs)))
        pool = ThreadPoolExecutor(jobs)
        try:
            list(pool.map(run, waiting))
        finally:
            pool.shutdown(cancel_futures=True)
