import json
import shutil
from pathlib import Path

import pytest

from segreplay.api.places import open_store
from tests.cli.conftest import OLD, SHORT, refusal, segreplay


def test_evaluate_prints_the_same_figures_as_a_table_and_as_json(model, demo):
    result = json.loads(segreplay("evaluate", model, demo / "dataset", "--json").out)
    assert list(result["iou"]) == ["background", *OLD]
    assert min(result["iou"].values()) > 70
    assert result["miou"] == pytest.approx(
        {
            "all": sum(result["iou"].values()) / 4,
            "old": sum(result["iou"][name] for name in OLD) / 3,
            "new": None,
        },
        abs=0.011,
    )
    lines = segreplay("evaluate", model, demo / "dataset").out.splitlines()
    table = {name: float(iou) for name, iou in map(str.split, lines[2:6])}
    assert table == pytest.approx(result["iou"], abs=0.06)
    assert lines[-1].startswith(f"mIoU on {result['images']} images: all ")


def test_a_class_without_validation_pixels_is_absent(model, demo):
    shutil.copytree(demo / "dataset", "dataset")
    Path("dataset/ImageSets/Segmentation/few.txt").write_text("val_0000\n")
    lines = segreplay("evaluate", model, "dataset", "--split", "few").out.splitlines()
    assert [line.split()[0] for line in lines if "absent" in line] == ["car", "bird"]


def test_train_learns_the_named_classes_in_their_order(demo):
    short = [f"-S{change}" for change in (*SHORT, "train.frozen.base_iterations=2")]
    status, text, _ = segreplay("train", demo / "dataset", "--classes", "Car, apple", *short, "-o", "a/b")
    assert (status, text.splitlines()[0]) == (0, "Wrote a/b, which knows car, apple.")
    assert json.loads(Path("a/b/model.json").read_text())["classes"] == ["background", "car", "apple"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--classes", "appel", "-o", "model"], "did you mean apple?"),
        (["-S", "seed=x", "-o", "model"], "seed is 'x'"),
        (["-o", "."], "already exists"),
        (["-o", "notes.txt/model"], "cannot be made"),
    ],
)
def test_train_refuses(demo, arguments, cause):
    Path("notes.txt").touch()
    assert cause in refusal("train", demo / "dataset", *arguments)
    assert list(Path().iterdir()) == [Path("notes.txt")]


@pytest.mark.parametrize(
    "command",
    [
        ["evaluate", "."],
        ["predict", ".", "-o", "masks"],
        ["export", "-o", "m.onnx"],
        ["add-class", "pear", "-o", "two"],
    ],
)
def test_a_damaged_or_missing_model_is_named(model, command):
    name, *rest = command
    assert "copy: no such folder" in refusal(name, "copy", *rest)
    weights = shutil.copytree(model, Path("copy")) / "weights.safetensors"
    weights.write_bytes(weights.read_bytes()[:-1])
    assert "weights.safetensors: damaged" in refusal(name, "copy", *rest)


def test_which_store(tmp_path, monkeypatch, warm_store):
    assert open_store("given").root == tmp_path / "given"
    assert open_store().root == warm_store.root
    monkeypatch.delenv("SEGREPLAY_STORE")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("params.yaml").touch()  # any DVC project has one
    assert open_store().root == tmp_path / "cache/segreplay"
    Path("src/segreplay").mkdir(parents=True)
    assert open_store().root == tmp_path / "data/store"
