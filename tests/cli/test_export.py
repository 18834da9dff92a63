"""ONNX Runtime, used as the manual shows, against `predict`."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from segreplay import api
from segreplay.images import Photo
from segreplay.model_folder import model_checkpoint
from segreplay.models.checkpoint import load_checkpoint
from segreplay.models.deeplab import whole_photo
from segreplay.models.network import Segmenter, named_arrays
from segreplay.models.predictor import Predictor
from segreplay.onnx_export import resize_rule, write_onnx
from segreplay.params.model import DeepLabModel
from tests.cli.conftest import OLD, contents, refusal, segreplay
from tests.conftest import ROOT

DEEPLAB = DeepLabModel(name="deeplabv3-r18", backbone="resnet18", crop=96)


def manual_s_code():
    """The names that the manual's example defines, with model.onnx loaded."""
    code = re.search(r"```python\n(import json.*?)```", (ROOT / "docs/commands.md").read_text(), re.DOTALL)
    exec(code[1], names := {})
    return names


@pytest.fixture
def photos(validation_photos):
    """Wide, tall, large and thin."""
    sizes = [(224, 168), (300, 401), (2000, 1500), (900, 7)]
    for number, (path, size) in enumerate(zip(validation_photos, sizes, strict=False)):
        with Image.open(path) as photo:
            photo.resize(size).save(f"{number}.jpg")
    return sorted(Path().glob("*.jpg"))


def test_masks_agree_with_predict(model, photos):
    status, text, _ = segreplay("export", model, "-o", "model.onnx")
    manual = manual_s_code()
    metadata = manual["session"].get_modelmeta().custom_metadata_map
    assert (status, json.loads(metadata["classes"])) == (0, ["background", *OLD])
    assert metadata["preprocessing"] in text
    assert str(ROOT).encode() not in Path("model.onnx").read_bytes()
    for photo, mask in api.predict(model, photos, "masks").masks.items():
        with Image.open(mask) as predicted:
            assert (manual["segment"](photo) == np.asarray(predicted)).mean() >= 0.99
    with Image.open(photos[0]) as photo, Image.open("masks/0.png") as predicted:
        colours = np.asarray(photo, np.float32).transpose(2, 0, 1)[None] / 255
        (mask,) = manual["session"].run(["mask"], {"colours": colours})
        assert (mask[0] == np.asarray(predicted)).mean() >= 0.99
        assert np.asarray(predicted).astype(bool).mean() > 0.05  # or all background would pass


def test_deeplab_agrees_too(model, photos, monkeypatch):
    monkeypatch.setattr("segreplay.models.predictor.autocast", torch.no_grad)  # random weights are near ties
    torch.manual_seed(0)
    network = Segmenter(DEEPLAB, "a", 4).eval()
    with torch.no_grad(), Image.open(photos[0]) as photo:  # so that no class wins everywhere
        network.classifier.bias -= network(whole_photo(photo, DEEPLAB, "a")).mean((0, 2, 3))
    frozen = load_checkpoint(model_checkpoint(model))
    checkpoint = replace(frozen, model=DEEPLAB, tensors=named_arrays(network))
    write_onnx(Path("model.onnx"), checkpoint)
    segment = manual_s_code()["segment"]
    masks = list(Predictor(checkpoint, None).masks([Photo(path, "") for path in photos[:2]]))
    assert np.bincount(masks[0].ravel()).max() < 0.9 * masks[0].size
    assert min((segment(path) == mask).mean() for path, mask in zip(photos, masks, strict=False)) >= 0.99


@pytest.mark.parametrize("family", "ab")
@pytest.mark.parametrize("size", [(500, 375), (200, 330), (3000, 100)])
def test_the_stated_size_is_deeplab_s_own(model, family, size):
    checkpoint = replace(load_checkpoint(model_checkpoint(model)), model=DEEPLAB, settings={"family": family})
    rule = resize_rule(checkpoint)
    scale = min(rule.short_side / min(size), rule.long_side / max(size))
    seen = whole_photo(Image.new("RGB", size), DEEPLAB, family)
    assert seen.shape[2:] == (round(size[1] * scale), round(size[0] * scale))


def test_a_model_s_file_is_never_the_output(model):
    before = contents(model)
    assert "ends in .onnx" in refusal("export", model, "-o", model / "weights.safetensors")
    assert contents(model) == before
