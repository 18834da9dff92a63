"""The engineer's path: train, lose the data and the store, add classes."""

import csv
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from segreplay import api
from segreplay.api.choices import later_settings
from segreplay.model_folder import read_model
from segreplay.params.overrides import load_params
from tests.cli.conftest import OLD, SHORT, contents, refusal, segreplay
from tests.conftest import ROOT


@pytest.fixture
def pears(demo):
    Path("pears").mkdir()
    for mask in sorted((demo / "dataset/SegmentationClass").glob("train_*.png")):
        with Image.open(mask) as image:
            if (np.asarray(image) == 4).any():
                shutil.copy(demo / f"dataset/JPEGImages/{mask.stem}.jpg", "pears")
    return Path("pears")


def scores(model, demo):
    return json.loads(segreplay("evaluate", model, demo / "dataset", "--json").out)


def test_a_class_from_photos_and_then_one_from_its_name(model, pears, demo):
    untouched, first = contents(model), scores(model, demo)
    status, text, _ = segreplay(
        "add-class", model, "pear", "--images", pears, "--source", demo / "web", "-o", "two"
    )
    assert status == 0
    assert f"learned pear from {len(contents(pears))} photos" in text
    assert [line.split()[0] for line in text.splitlines()[-3:]] == list(OLD)
    shutil.rmtree(pears)

    added = json.loads(segreplay("add-class", "two", "bus", "--json", "-o", "three").out)
    assert [one["name"] for one in added["drift"]] == [*OLD, "pear"]
    assert min(one["agreement"] for one in added["drift"]) > 50
    last = scores("three", demo)
    assert list(last["iou"]) == ["background", *OLD, "pear", "bus"]
    assert min(last["iou"]["pear"], last["iou"]["bus"]) > 50
    assert last["miou"]["old"] > first["miou"]["old"] - 10
    assert contents(model) == untouched

    assert sorted(path.name for path in Path("three/attribution").iterdir()) == ["step1.csv", "step2.csv"]
    with Path("three/attribution/step2.csv").open(encoding="utf-8-sig") as file:
        assert len(list(csv.DictReader(file))) == added["photos"] + added["replayed"]


def test_an_empty_store_serves_and_copies_of_old_photos_are_not_replayed(
    model, pears, demo, validation_photos
):
    for path in sorted(pears.iterdir())[3:]:
        path.unlink()
    Path("web").mkdir()
    for path in [*sorted((demo / "web").iterdir())[:8], *validation_photos[:3], *pears.iterdir()]:
        shutil.copy(path, "web")
    overrides = ["train.frozen.iterations=2"]
    added = api.add_class(
        model, "pear", "two", images=pears, source="web", overrides=overrides, store="empty"
    )
    assert (added.photos, len(added.drift)) == (3, 3)
    credits = Path("two/attribution/step1.csv").read_text()
    assert 0 < added.replayed == len(credits.splitlines()) - 1
    assert "val_" not in credits
    assert "train_" not in credits


def test_without_replay_it_needs_no_source_and_claims_no_measurement(model, pears):
    short = ["-S", "replay.per_class=0", "-S", "train.frozen.iterations=2"]
    status, text, _ = segreplay(
        "add-class", model, "pear", "--synonyms", "nashi", "--images", pears, *short, "-o", "two"
    )
    assert status == 0
    assert "No replay photo could be kept aside" in text
    assert read_model(Path("two")).classes[-1].phrases == ("pear", "nashi")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["Apple", "--source", "web"], "the name is taken"),
        (["background", "--source", "web"], "the name is taken"),
        ([" ", "--source", "web"], "has no name"),
        (["pear"], "--source wikimedia"),
        (["pear", "--source", "wikipedia"], "wikipedia: no such folder"),
        (["pear", "--source", "wikimedia"], "SEGREPLAY_CONTACT is not set"),
        (["pear", "--source", "flickr"], "FLICKR_API_KEY is not set"),
        (["pear", "--source", "empty"], "holds no photos"),
        (["pear", "--source", "web", "--images", "empty"], "holds no photos"),
        (["pear", "--source", "web", "--images", "web"], "broken.jpg: cannot be read"),
        (["pear", "--source", "web", "-S", "replay.per_clas=1"], "there is no per_clas"),
        (["pear", "--source", "web", "-S", "replay.per_class=-1"], "replay.per_class is -1"),
        (["pear", "--source", "web", "-S", "model.side=112"], "`model` is fixed"),
        (["pear", "--source", "web", "-S", "method=${methods.mib}"], "learns new classes from masks"),
    ],
)
def test_refusals_write_nothing(model, arguments, cause, monkeypatch):
    for name in ("SEGREPLAY_CONTACT", "FLICKR_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    for name in ("web", "empty"):
        Path(name).mkdir()
    Path("web/broken.jpg").touch()
    assert cause in refusal("add-class", model, *arguments, "-o", "two")
    assert not Path("two").exists()


@pytest.mark.parametrize(("out", "cause"), [(".", "already exists"), ("inner", "only read")])
def test_the_model_is_never_the_output(model, demo, out, cause):
    before = contents(model)
    assert cause in refusal("add-class", model, "pear", "--source", demo / "web", "-o", model / out)
    assert contents(model) == before


def test_the_demo_s_web_is_not_assumed_where_it_happens_to_lie(model, demo):
    Path("data").mkdir()
    Path("data/demo").symlink_to(demo)
    assert "remembers no source" in refusal("add-class", model, "pear", "-o", "two")


def test_a_model_without_a_background_is_refused(demo):
    changes = [*SHORT, "scenario.protocol=sequential_masked", "train.frozen.base_iterations=1"]
    api.train(demo / "dataset", "masked", classes=["apple"], overrides=changes)
    assert "no background" in refusal("add-class", "masked", "pear", "--source", demo / "web", "-o", "two")


def test_a_model_cannot_send_the_user_s_key_elsewhere(model):
    saved = read_model(model).settings
    usual = saved["source"]["flickr"]["endpoint"]
    saved["source"]["flickr"]["endpoint"] = "https://example.org/"
    assert later_settings(saved, "flickr", ()).source.flickr.endpoint == usual


def test_a_captions_file_of_the_old_photos_is_not_asked_for_again(model):
    saved = read_model(model).settings
    saved["caption"] |= {"name": "file", "file": "deleted.csv"}
    assert later_settings(saved, None, ()).caption.name == "vocabulary"


def test_the_manual_s_python_example(demo, monkeypatch, capsys):
    monkeypatch.setattr("segreplay.api.choices.load_params", lambda: load_params(SHORT))
    for name in ("dataset", "web"):
        Path(name).symlink_to(demo / name)
    exec(
        re.search(r"```python\n(from segreplay.*?)```", (ROOT / "docs/commands.md").read_text(), re.DOTALL)[
            1
        ],
        {},
    )
    *drift, iou = capsys.readouterr().out.splitlines()
    assert [line.split()[0] for line in drift] == list(OLD)
    assert float(iou) > 30
