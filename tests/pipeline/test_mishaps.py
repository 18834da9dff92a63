"""One run on a loopback Flickr that meets every mishap, and one that meets none."""

import subprocess
from itertools import repeat
from random import Random
from time import sleep
from types import SimpleNamespace

import pyarrow.parquet as pq
import pytest

from segreplay import layout
from segreplay.sources.table import DOWNLOADS
from segreplay.store import Store
from tests.fakes import faults
from tests.fakes.services import KEY
from tests.fakes.web import ENVIRONMENT, FakeWeb
from tests.pipeline.disturb import RUN, Downloads, kill, run_on_a_full_disk


def without_downloads(warm, root):
    (root / "files").mkdir(parents=True)
    Store(warm).execute("VACUUM INTO ?", [(str(root / "records.sqlite"),)])
    for space in warm.glob("files/*"):
        if space.name != DOWNLOADS:
            (root / "files" / space.name).symlink_to(space)
    return root


@pytest.fixture(scope="module")
def story(finished, demo, tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("mishaps"), Random(0)
    store = without_downloads(finished.store, folder / "store")
    with FakeWeb() as web:
        web.add_demo(demo / "web")
        project = finished.copy(folder / "project", **ENVIRONMENT, SEGREPLAY_STORE=str(store))
        project.set(*web.overrides("flickr"), "source.flickr.connections=2")
        calm = project.copy(folder / "calm", **ENVIRONMENT, SEGREPLAY_STORE=str(store))

        web.api["flickr"].script = repeat(faults.echo(500))
        refused = project.run("dvc", "repro", fails=True)
        web.api["flickr"].script = iter(())
        web.images["flickr"].latency = 0.05
        downloads = Downloads(web.images["flickr"], store)

        def mid_crawl(stage):
            downloads.wait_for(4)
            return True

        def in_training(stage):
            return stage.startswith("train") and not sleep(rng.uniform(0, 1))

        kills = [kill(project, mid_crawl)]
        downloads.note()
        kills.append(kill(project, in_training))
        full = run_on_a_full_disk(project, kilobytes=200)
        lock = project.folder / "dvc.lock"
        lock.write_bytes(lock.read_bytes().rpartition(b"  hash: md5")[0][:-30] + b"\n  outs: [")
        ending = project.run(*RUN) + project.run("dvc", "exp", "save")
        calm.run_here(folder / "shelf")
        yield SimpleNamespace(**locals())


def test_kills_and_a_full_disk_change_no_result(story):
    assert [killed for _, killed in story.kills] == [True, True]
    assert "Removed dvc.lock, which was damaged" in story.ending
    assert story.project.summary == story.calm.summary
    assert story.project.summary["replay"]["images"] > 0
    last = layout.checkpoint("demo", 2)
    assert (story.project.folder / last).read_bytes() == (story.calm.folder / last).read_bytes()


def test_no_finished_download_is_repeated(story):
    assert 4 <= len(story.downloads.asked_when_finished) < len(story.downloads.finished())
    assert story.downloads.repeated() == 0


def test_a_full_disk_gets_a_message(story):
    printed, status = story.full
    assert status
    assert "error: " in printed
    assert "Traceback" not in printed


def test_the_key_is_in_no_log_error_table_lock_file_or_experiment(story):
    assert "500" in story.refused
    key, project = KEY.encode(), story.project
    assert KEY not in story.refused + story.ending + story.full[0] + "".join(text for text, _ in story.kills)
    files = [path for root in (project.folder, story.store) for path in root.rglob("*") if path.is_file()]
    assert [path for path in files if key in path.read_bytes()] == []
    tables = [pq.ParquetFile(path).read().to_pylist() for path in files if path.suffix == ".parquet"]
    assert story.web.images["flickr"].host in str(tables)
    assert KEY not in str(tables)
    every_object = ["git", "cat-file", "--batch-all-objects", "--batch"]
    in_git = subprocess.run(every_object, cwd=project.folder, capture_output=True, check=True).stdout
    assert story.web.api["flickr"].endpoint.encode() in in_git
    assert key not in in_git
