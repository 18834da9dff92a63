import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from segreplay import model_folder
from segreplay.errors import ModelError
from segreplay.model_folder import check_unused, model_checkpoint, read_model, write_model

BLOCKED = np.arange(12, dtype=np.uint8).reshape(3, 4)
SETTINGS = {"seed": 3, "method": {"name": "guided"}}
FILES = [
    "blocked.safetensors",
    "fourier.safetensors",
    "memory/step0.safetensors",
    "memory/step1.safetensors",
    "memory/step2.safetensors",
    "model.json",
    "pca.safetensors",
    "weights.safetensors",
]


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in sorted(folder.rglob("*")) if p.is_file()
    }


@pytest.fixture
def write(world, tmp_path):
    weights = tmp_path / "checkpoint"
    weights.write_bytes(b"the weights")

    def write(folder):
        twice = np.concatenate([BLOCKED, BLOCKED])
        write_model(folder, weights, world.memories, world.pca, twice, SETTINGS, {"side": np.array(32)})
        return folder

    return write


@pytest.fixture
def folder(write, tmp_path):
    return write(tmp_path / "models" / "é one")


def test_a_moved_folder_gives_back_all_that_was_written(world, folder, tmp_path):
    model = read_model(folder.rename(tmp_path / "moved"))
    assert model.checkpoint.read_bytes() == b"the weights"
    assert model.classes == world.steps[-1].classes
    assert model.settings == SETTINGS
    np.testing.assert_equal([vars(m) for m in model.memories], [vars(m) for m in world.memories])
    np.testing.assert_equal((model.pca, model.blocked, model.fourier), (world.pca, BLOCKED, {"side": 32}))


def test_it_holds_the_listed_files_and_for_each_photo_two_vectors_and_no_path(world, folder):
    assert list(contents(folder)) == FILES
    memory = read_model(folder).memories[1]
    assert memory.images.shape == memory.texts.shape == (len(world.steps[1].examples), 512)
    assert b'"1/3' not in contents(folder)["memory/step1.safetensors"].replace(b"caption 1/3", b"")


def test_the_same_model_gives_the_same_bytes(write, folder, tmp_path):
    assert contents(write(tmp_path / "again")) == contents(folder)


def test_a_model_is_never_overwritten(write, folder):
    before = contents(folder.parent)
    for target in (folder, folder / "model.json", folder.parent):
        with pytest.raises(ModelError, match="already exists"):
            write(target)
    assert contents(folder.parent) == before


def test_an_empty_folder_is_filled(write, tmp_path):
    (tmp_path / "empty").mkdir()
    assert list(contents(write(tmp_path / "empty"))) == FILES


def test_a_place_that_cannot_be_made_is_refused_before_any_work(folder):
    with pytest.raises(ModelError, match=r"model\.json is not a writable folder"):
        check_unused(folder / "model.json" / "new" / "model")


def test_a_full_disk_leaves_nothing_behind(write, tmp_path, monkeypatch):
    def full(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(model_folder, "write_pca", full)
    with pytest.raises(OSError, match="No space"):
        write(tmp_path / "models" / "new")
    assert list((tmp_path / "models").iterdir()) == []


@pytest.mark.parametrize("name", FILES)
def test_a_changed_byte_is_found_and_its_file_named(folder, name):
    content = (folder / name).read_bytes()
    (folder / name).write_bytes(content[:-2] + bytes([content[-2] ^ 1]) + content[-1:])
    with pytest.raises(ModelError, match=f"{name}: damaged"):
        read_model(folder)


@pytest.mark.parametrize("name", FILES)
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"{name}: missing|has no {name}"):
        read_model(folder)


def test_prediction_needs_sound_weights_but_no_memory(folder):
    shutil.rmtree(folder / "memory")
    assert model_checkpoint(folder).read_bytes() == b"the weights"
    (folder / "weights.safetensors").write_bytes(b"the weig")
    with pytest.raises(ModelError, match=r"weights\.safetensors: damaged"):
        model_checkpoint(folder)


def test_a_wrong_path_says_what_to_name(folder):
    with pytest.raises(ModelError, match=r"no such folder.*segreplay train"):
        read_model(folder / "nowhere")
    with pytest.raises(ModelError, match="not a model folder"):
        model_checkpoint(folder / "weights.safetensors")


def test_a_newer_folder_asks_for_an_upgrade_whatever_else_it_holds(folder):
    (folder / "model.json").write_text(json.dumps({"format": 2, "parts": []}))
    with pytest.raises(ModelError, match=r"has format 2.*Upgrade segreplay"):
        read_model(folder)


def test_a_folder_of_format_1_still_opens():
    """Never write this folder again: it stands for those that users hold. Its vectors have two numbers."""
    model = read_model(Path(__file__).with_name("format_1"))
    assert [(info.name, info.synonyms) for info in model.classes] == [
        ("background", ()),
        ("sofa", ("couch",)),
    ]
    (memory,) = model.memories
    assert memory.notes.captions == ("a sofa", "a red sofa", "a sofa in a room")
    assert memory.notes.labels == ((1,), (1,), (1,))
    np.testing.assert_allclose(memory.images, [(1, 0), (0.8, 0.6), (0.6, 0.8)], atol=1e-6)
    assert memory.prototypes["image"].mean == pytest.approx([0.926163], abs=1e-5)
    assert model.pca.image.mean == pytest.approx([0.8, 0.466667], abs=1e-5)
    assert model.settings == {"seed": 0}
