"""The command in this process, and small models of the demo."""

import os
import shutil
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from typing import NamedTuple

import pytest

from segreplay import api
from segreplay.cli import main
from segreplay.files import file_hash

OLD = ("apple", "car", "bird")
SIDE = 224
SHORT = (
    f"model.side={SIDE}",
    f"model.train_side={SIDE}",
    f"train.guided.side={SIDE}",
    "train.frozen.base_iterations=100",
    "train.frozen.iterations=60",
    "replay.per_class=20",
)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


def segreplay(*arguments):
    out, err, status = StringIO(), StringIO(), 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main(list(map(os.fspath, arguments)))
        except SystemExit as stop:
            status = 1 if isinstance(stop.code, str) else stop.code
            err.write(stop.code if isinstance(stop.code, str) else "")
    return Outcome(status, out.getvalue(), err.getvalue())


def refusal(*arguments):
    """The message of a command that must fail on bad input."""
    outcome = segreplay(*arguments)
    assert outcome.status == 1, outcome
    return outcome.err


def contents(folder):
    return {path.relative_to(folder): file_hash(path) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def _own_folder_and_store(tmp_path, warm_store, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEGREPLAY_STORE", str(warm_store.root))


@pytest.fixture(scope="session")
def model(demo, warm_store, tmp_path_factory):
    """A model of the demo's first three classes, whose training data has since been deleted."""
    folder = tmp_path_factory.mktemp("trained")
    dataset = shutil.copytree(demo / "dataset", folder / "dataset")
    api.train(dataset, folder / "model", classes=OLD, overrides=SHORT, store=warm_store.root)
    shutil.rmtree(dataset)
    return folder / "model"


@pytest.fixture(scope="session")
def validation_photos(demo):
    return sorted((demo / "dataset/JPEGImages").glob("val_*.jpg"))
