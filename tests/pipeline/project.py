"""A project in a folder of its own, driven as a user drives it. The benchmarks use it too."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from pipeline.runner import reproduce, stages
from segreplay import api, layout
from segreplay.params.base import ParamsFile
from segreplay.params.overrides import write_overrides
from segreplay.study.project import git

# A short run: two later steps, few iterations, few queries.
SHORT = (
    "scenario.steps={step1: {after: step0, classes: 2}, step2: {after: step1, classes: 1}}",
    "train.frozen.base_iterations=40",
    "train.frozen.iterations=10",
    "replay.per_class=8",
    "replay.queries={per_class: 3, results: 8, name_results: 12}",
)


class Project:
    def __init__(self, folder, store, **environment):
        self.folder, self.store = folder, store
        inherited = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
        self.environment = inherited | {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "SEGREPLAY_STORE": str(store),
            "DVC_SITE_CACHE_DIR": f"{folder}-dvc-site",
            "DVC_NO_ANALYTICS": "1",
            **environment,
        }

    @classmethod
    def new(cls, folder, store, overrides=(), **environment):
        api.init(folder)
        project = cls(folder, store, **environment)
        project.set(*overrides)
        project.commit()
        return project

    def copy(self, folder, **environment):
        shutil.copytree(self.folder, folder, symlinks=True, ignore=shutil.ignore_patterns("warm-*"))
        return Project(folder, self.store, **environment)

    def set(self, *overrides):
        write_overrides(self.folder / layout.PARAMS, overrides)

    def commit(self):
        git(self.folder, "add", "--all")
        author = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        git(self.folder, *author, "commit", "--no-gpg-sign", "--allow-empty", "--message", "Test")

    def start(self, *command, **options):
        """In a process group of its own, with both streams in `stdout`."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, process_group=0, **options)

    def run(self, *command, fails=False):
        with self.start(*command) as process:
            printed = process.communicate()[0]
        assert bool(process.returncode) == fails, printed[-4000:]
        assert "Traceback" not in printed, printed[-4000:]
        return printed

    def stages(self):
        return {stage.name: stage for stage in stages(ParamsFile(self.folder / layout.PARAMS))}

    def run_here(self, shelf, until="report"):
        """The study's way to run the stages, in this process."""
        with chdir(self.folder), patch.dict(os.environ, self.environment):
            for name, stage in self.stages().items():
                reproduce(stage, shelf)
                if name == until:
                    return

    @property
    def summary(self):
        return json.loads((self.folder / layout.SUMMARY).read_bytes())


def ran(printed):
    """The stages that DVC says it ran."""
    return re.findall(r"Running stage '(.+)'", printed)


def roots(dataset, web):
    return f"dataset.root={json.dumps(str(dataset))}", f"source.root={json.dumps(str(web))}"
