"""The commands around a run: report, store, refetch, fetch-voc and init's refusals."""

import hashlib
import shutil
import tarfile
from pathlib import Path

import pytest

from segreplay.datasets import fetch_voc
from segreplay.evaluation.run import write_run
from segreplay.files import file_hash
from segreplay.images import Photo
from segreplay.sources.fingerprints import fingerprints
from tests.cli.conftest import contents, refusal, segreplay
from tests.datasets.test_fetch_voc import unpacked  # noqa: F401
from tests.evaluation.conftest import make_run  # noqa: F401


def test_report_compares_a_project_with_a_record(make_run):  # noqa: F811
    write_run(Path("project/data/run.json"), make_run())
    write_run(Path("saved.json"), make_run(steps=1))
    status, text, _ = segreplay("report", "project", "saved.json")
    assert status == 0
    assert [line.split() for line in text.splitlines()[2:4]] == [
        ["project", "62.5", "60.0", "50.0", "27.5", "3"],
        ["saved.json", "85.0", "80.0", "-", "-", "0"],
    ]
    assert "<title>segreplay: project, saved.json</title>" in Path("report.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Run `dvc repro`"),
        (["nothing"], "nothing: no project folder"),
        (["notes.txt"], "not a run record"),
        (["notes.txt", "-o", "notes.txt"], "ends in .html"),
    ],
)
def test_report_refuses(arguments, cause):
    Path("notes.txt").write_text("mine")
    before = contents(Path())
    assert cause in refusal("report", *arguments)
    assert contents(Path()) == before


def test_store_size_remove_and_prune(store, validation_photos, monkeypatch):
    monkeypatch.setenv("SEGREPLAY_STORE", str(store.root))
    assert segreplay("store", "size").out.endswith(f"{store.root}: 0.0 MB\n")
    fingerprints([Photo(path, file_hash(path)) for path in validation_photos[:3]], store)
    store.put("large", {"key": bytes(2_500_000)})
    assert segreplay("store", "size").out.splitlines()[2].split() == ["large", "1", "2.5"]
    assert segreplay("store", "remove", validation_photos[0]).out.startswith("Deleted 1 items")
    assert "Say what to prune" in refusal("store", "prune")
    assert segreplay("store", "prune", "--older-than", "1").out.startswith("Deleted 0 items")
    assert segreplay("store", "prune", "--older-than", "0").out.startswith("Deleted 3 items, 2.5 MB")


def test_refetch_lists_what_has_gone(validation_photos):
    Path("web").mkdir()
    sha256 = file_hash(Path(shutil.copy(validation_photos[0], "web/here.jpg")))
    Path("credits.csv").write_text(f"url,sha256\nhere.jpg,{sha256}\ngone.jpg,{'0' * 64}\n")
    status, text, _ = segreplay("refetch", "credits.csv", "-S", "source.root=web", "-o", "photos")
    assert (status, text) == (3, "gone: gone.jpg (not in web)\n")
    assert list(contents(Path("photos")).values()) == [sha256]


def test_fetch_voc_takes_archives_at_hand(unpacked, monkeypatch):  # noqa: F811
    for name, top in (("VOC", "VOCdevkit"), ("SBD", "benchmark_RELEASE")):
        with tarfile.open(name, "w") as archive:
            archive.add(unpacked / top, top)
        md5 = hashlib.md5(Path(name).read_bytes()).hexdigest()
        small = getattr(fetch_voc, f"{name}_ARCHIVE")._replace(location="missing", md5=md5)
        monkeypatch.setattr(fetch_voc, f"{name}_ARCHIVE", small)
    status, text, _ = segreplay("fetch-voc", "voc", "--voc", "VOC", "--sbd", "SBD")
    assert (status, text.split("=")[-1]) == (0, f"{Path('voc').absolute()}\n")
    assert next(Path("voc").rglob("train_aug.txt")).read_text() == "a\ns\n"


def test_init_leaves_a_folder_in_use_alone():
    Path("params.yaml").write_text("mine")
    assert "already exists" in refusal("init", ".")
    assert [path.read_text() for path in Path().iterdir()] == ["mine"]
