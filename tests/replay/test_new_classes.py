"""Classes from their names alone, on the demo's web with the real CLIP."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from segreplay.datasets.classes import BACKGROUND, ClassInfo
from segreplay.datasets.demo import web_pictures
from segreplay.datasets.steps import StepData
from segreplay.errors import ModelError, SourceError
from segreplay.images import Photo
from segreplay.replay import fourier
from segreplay.replay.new_classes import fit_fourier, read_fourier, step_from_names, write_fourier
from segreplay.replay.queries import plan_queries
from segreplay.replay.vectors import embed_candidates
from segreplay.replay.zero_shot import mentions
from segreplay.sources.crawl import crawl
from segreplay.sources.fingerprints import fingerprints
from tests.replay.world import DEFAULTS, default

SMALL = default("replay.new_classes.fourier", side=32, epochs=1)
SHOWN = {f"{picture.id}.jpg": picture.things for picture in web_pictures()}


@pytest.fixture
def learn(demo, warm_store):
    """The step that brings these names to a model of apples and cars. No dataset is at hand."""

    def learn(*names, method_name="guided", weights=None, **changes):
        classes = (BACKGROUND, *map(ClassInfo, ("apple", "car", *names)))
        step = StepData(1, classes, 3, "names", "overlapped", ())
        source, params = default("source", root=demo / "web"), default("replay.new_classes", **changes)
        plan = plan_queries([], [step], "none", "ranked", DEFAULTS.replay.queries, params.results)
        found = crawl(plan.queries, source, fingerprints([], warm_store), warm_store, plan.wanted_by)
        return step_from_names(
            step,
            found,
            embed_candidates(found, source, warm_store),
            method_name=method_name,
            params=params,
            source=source,
            caption=DEFAULTS.caption,
            store=warm_store,
            fourier=weights,
        )

    return learn


@pytest.fixture(scope="module")
def textures(tmp_path_factory):
    """Sharp noise for a dataset, and blurred noise for the web."""
    folder, rng, sides = tmp_path_factory.mktemp("textures"), np.random.default_rng(0), ([], [])
    for index in range(60):
        noise = Image.fromarray(rng.integers(256, size=(32, 32, 3), dtype=np.uint8))
        noise.filter(ImageFilter.GaussianBlur(2 * (index % 2))).save(folder / f"{index}.png")
        sides[index % 2].append(Photo(folder / f"{index}.png", str(index)))
    return sides


@pytest.fixture(scope="module")
def weights(textures, tmp_path_factory):
    path = tmp_path_factory.mktemp("fourier") / "fourier.safetensors"
    write_fourier(path, fourier.train_discriminator(textures[0][:20], textures[1][:20], SMALL, seed=0))
    return read_fourier(path)


def assert_found(step, name):
    """Most of the web's photos of the class have its tag, and few others."""
    class_id = step.classes.index(ClassInfo(name))
    true = [name in SHOWN[one.photo.path.name] for one in step.examples if class_id in one.classes]
    assert np.mean(true) > 0.8
    assert sum(true) > 0.6 * sum(name in things for things in SHOWN.values())


def test_guided_tags_the_photos_that_show_each_new_class(learn):
    step = learn("pear", "bus")
    assert_found(step, "pear")
    assert_found(step, "bus")
    assert all(Image.open(one.photo.path).size == (one.width, one.height) for one in step.examples)


def test_the_cap_keeps_the_surest_photos(learn):
    assert set(learn("bus", photos=5).examples) == set(learn("bus").examples[:5])
    assert all("bus" in SHOWN[one.photo.path.name] for one in learn("bus", photos=5, confidence=0).examples)


@pytest.mark.parametrize("method_name", ["guided", "lfw"])
def test_a_class_that_the_source_lacks_is_refused_though_the_search_has_results(learn, method_name, weights):
    with pytest.raises(SourceError, match=r"Only 0 of the \d+ photos .* for 'giraffe' seem to show it"):
        learn("giraffe", method_name=method_name, weights=weights, results=40)


def test_lfw_keeps_the_photos_that_pass_the_discriminator_and_whose_caption_has_the_name(learn, weights):
    def step(threshold):
        params = SMALL.model_copy(update={"threshold": threshold})
        return learn("bus", method_name="lfw", weights=weights, fourier=params, results=40, fewest=2)

    every = step(0)
    assert_found(every, "bus")
    scores = fourier.dataset_probability(weights, [one.photo for one in every.examples])
    middle = np.sort(scores)[len(scores) // 2 - 1 :][:2].mean()
    assert list(step(middle).examples) == [
        e for e, p in zip(every.examples, scores, strict=True) if p > middle
    ]


def test_lfw_does_without_a_discriminator_that_leaves_too_few_and_says_so(learn, weights, capsys):
    strict = SMALL.model_copy(update={"threshold": 1})
    assert_found(learn("bus", method_name="lfw", weights=weights, fourier=strict, results=40), "bus")
    assert "bus: the Fourier discriminator left 0 photos" in capsys.readouterr().err


def test_lfw_needs_the_discriminator_of_step_0(learn):
    with pytest.raises(ModelError, match="needs a Fourier discriminator from step 0"):
        learn("bus", method_name="lfw", weights={})


def test_the_discriminator_tells_unseen_photos_apart_after_its_trip_through_a_file(textures, weights):
    sharp, blurred = (fourier.dataset_probability(weights, side[20:]) for side in textures)
    assert blurred.max() < 0.5 < sharp.min()


def test_the_spectrum_of_a_flat_photo_is_its_centre_and_ignores_a_shift(tmp_path, textures):
    Image.new("RGB", (50, 40), (255, 0, 51)).save(tmp_path / "flat.png")
    noise = textures[0][0]
    Image.fromarray(np.roll(Image.open(noise.path), 5, axis=1)).save(tmp_path / "shifted.png")
    photos = [Photo(tmp_path / "flat.png", ""), noise, Photo(tmp_path / "shifted.png", "")]
    flat, plain, shifted = fourier.amplitude_spectra(photos, 32).cpu().numpy()
    expected = np.zeros((3, 32, 32))
    expected[:, 16, 16] = np.log1p(32 * 32 * np.array([1, 0, 0.2]))
    np.testing.assert_allclose(flat, expected, atol=1e-3)
    np.testing.assert_allclose(plain, shifted, atol=1e-3)


def test_the_discriminator_refuses_to_train_without_web_photos(world, store):
    base = world.steps[0]
    with pytest.raises(SourceError, match="has 20 of step 0 and 0 from folder"):
        fit_fourier(base, world.captions, world.crawl.slice(0, 0), SMALL, DEFAULTS.source, 0, store)


@pytest.mark.parametrize(
    ("caption", "info", "named"),
    [
        ("Two Couches by a window", ClassInfo("sofa", ("couch",)), True),
        ("ponies in a field", ClassInfo("pony"), True),
        ("a dining table", ClassInfo("diningtable"), True),
        ("a book on C++", ClassInfo("c++"), True),
        ("a carpet and a scar", ClassInfo("car"), False),
        ("a cat", ClassInfo("c.t"), False),
    ],
)
def test_a_caption_names_a_class_by_whole_words(caption, info, named):
    assert mentions(caption, info) is named
