import numpy as np
import pytest
import torch
from PIL import Image
from torchvision.transforms import CenterCrop, InterpolationMode, Resize

from benchmarks import encoders
from segreplay.errors import ModelError
from segreplay.files import file_hash
from segreplay.images import Photo, list_photos
from segreplay.models import clip_towers
from segreplay.models.clip import Clip
from segreplay.models.dino import LAYER_WIDTH
from segreplay.models.dino_network import DinoNetwork
from segreplay.models.pixels import centre_square
from segreplay.models.vit import hub_weights
from segreplay.store import Store


@pytest.fixture(scope="module")
def paths(demo):
    return list_photos(demo / "web")[:3]


def test_clip_photos_agree_with_open_clip(paths, store):
    ours, theirs = np.stack(list(encoders.our_clip(paths, store))), np.stack(list(encoders.plain_clip(paths)))
    assert (ours * theirs).sum(1).min() > 0.995
    assert (ours @ theirs.T).argmax(1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("size", [(299, 224), (300, 225), (187, 300), (500, 333), (224, 224)])
def test_clip_sees_the_pixels_that_open_clip_cuts(size, tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*size[::-1], 3), np.uint8))
    noise.save(tmp_path / "noise.png")
    theirs = CenterCrop(224)(Resize(224, InterpolationMode.BICUBIC)(noise))
    assert np.abs(centre_square(tmp_path / "noise.png", 224).astype(int) - theirs).mean() < 2


def test_clip_texts_agree_with_open_clip_and_long_ones_are_cut(store):
    import open_clip

    texts = ["a cat", "", "un café <b>=1+1</b>", "a red bus in the street " * 40]
    with torch.no_grad():
        theirs = encoders._open_clip()[0].encode_text(open_clip.tokenize(texts), normalize=True).numpy()
    assert (Clip(store).texts(texts) * theirs).sum(1).min() > 0.999


def test_dino_in_float32_is_transformers_model():
    colours = torch.randint(
        256, (1, 56, 84, 3), dtype=torch.uint8, generator=torch.Generator().manual_seed(0)
    )
    model, processor = encoders._transformers()
    pixels = (colours / 255 - torch.tensor(processor.image_mean)) / torch.tensor(processor.image_std)
    with torch.no_grad():
        theirs = model(pixels.permute(0, 3, 1, 2)).last_hidden_state[:, 1:]
        ours = DinoNetwork(encoders.WEIGHTS)(colours)[..., -LAYER_WIDTH:].flatten(1, 2)
    torch.testing.assert_close(ours, theirs, atol=5e-3, rtol=0)


def test_stored_dino_features_agree_with_transformers(paths):
    _, _, cosines = encoders.compare(encoders.plain_dino, encoders.our_dino, paths[:1])
    assert cosines.min() > 0.99


def test_a_vector_does_not_depend_on_its_batch(paths, tmp_path):
    photos, texts = [Photo(path, file_hash(path)) for path in paths], ["a cat", "a dog", "a bus"]
    together, alone = Clip(Store(tmp_path / "a")), Clip(Store(tmp_path / "b"))
    for encode, given in ((Clip.images, photos), (Clip.texts, texts)):
        singly = np.concatenate([encode(alone, [one]) for one in given])
        np.testing.assert_allclose(encode(together, given), singly, atol=1e-6)  # float32's rounding


def test_a_warm_store_needs_neither_photo_nor_model(paths, store, tmp_path, monkeypatch):
    first = Clip(store).images([Photo(paths[0], "ab12")] * 2)
    monkeypatch.delattr(clip_towers, "image_tower")
    assert np.array_equal(Clip(store).images([Photo(tmp_path / "gone.jpg", "ab12")]), first[1:])


@pytest.mark.parametrize("size", [(1, 1), (900, 3), (2, 700)])
def test_photos_of_any_shape_have_patches(size, store, tmp_path):
    Image.new("RGB", size, "red").save(tmp_path / "odd.png")
    (patches,) = Clip(store).patches(128)([Photo(tmp_path / "odd.png", "cd34")])
    assert patches.shape == {1: (4, 4, 512), 900: (1, 4, 512), 2: (4, 1, 512)}[size[0]]
    assert np.allclose(np.linalg.norm(patches.astype(float), axis=2), 1, atol=1e-2)


def test_weights_that_cannot_be_had_get_a_message():
    with pytest.raises(ModelError, match="not a/valid/name"):
        hub_weights("not a/valid/name", "model.safetensors")
