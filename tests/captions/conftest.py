import pytest

from segreplay.datasets.demo import Picture, draw
from segreplay.files import file_hash
from segreplay.images import Photo
from segreplay.params.caption import CaptionParams


def caption_params(name, *, file=None, model="", beams=3, batch_size=2, **flamingo):
    return CaptionParams(
        name=name,
        file=file,
        beams=beams,
        max_new_tokens=5,
        batch_size=batch_size,
        transformers={"model": str(model), "instruction": "describe"},
        openflamingo={
            "checkpoint": "",
            "language_model": "",
            "vision_model": "",
            "vision_weights": "",
            "cross_attention_every": 2,
            "prompt": "An image of",
            **flamingo,
        },
    )


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """A bus, a fish and an apple, in web/bus.jpg and so on."""
    folder = tmp_path_factory.mktemp("photos") / "web"
    folder.mkdir()
    paths = []
    for name, place in (("bus", "street"), ("fish", "water"), ("apple", "table")):
        paths.append(folder / f"{name}.jpg")
        draw(Picture(name, (name,), place), web=False)[0].save(paths[-1])
    return [Photo(path, file_hash(path)) for path in paths]
