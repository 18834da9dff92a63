import numpy as np
from PIL import Image

from segreplay.datasets.demo import CLASSES, Picture, draw, web_pictures, write_demo
from segreplay.datasets.demo_objects import THINGS
from segreplay.files import file_hash
from segreplay.images import Photo
from segreplay.models.clip import Clip


def hashes(folder):
    return {path.relative_to(folder): file_hash(path) for path in folder.rglob("*") if path.is_file()}


def test_the_bytes_are_the_same_each_time_and_no_picture_comes_twice(demo, tmp_path):
    write_demo(tmp_path)
    written = hashes(tmp_path)
    assert written == hashes(demo)
    pictures = [digest for path, digest in written.items() if path.suffix == ".jpg"]
    assert len(set(pictures)) == len(pictures) > 100


def test_each_split_shows_every_class(demo):
    for split in ("train", "val"):
        ids = (demo / f"dataset/ImageSets/Segmentation/{split}.txt").read_text().split()
        masks = [np.asarray(Image.open(demo / f"dataset/SegmentationClass/{name}.png")) for name in ids]
        assert np.unique(masks).tolist() == list(range(len(CLASSES) + 1))


def test_a_mask_covers_its_object_and_nothing_else():
    # The same id draws the same background, and nothing casts a shadow under water.
    empty = np.asarray(draw(Picture("x", (), "water"), web=False)[0], int)
    for label, name in enumerate([*CLASSES, "tree"], 1):
        image, mask = map(np.asarray, draw(Picture("x", (name,), "water"), web=False))
        changed, labelled = (image != empty).any(axis=2), mask == label
        if name in CLASSES:
            assert changed[labelled].all()
            assert labelled.sum() > 0.9 * changed.sum()  # the rest is the soft edge
        else:
            assert changed.any()
            assert not mask.any()


def test_clip_names_the_objects_and_the_web_holds_distractors(demo, warm_store):
    pictures = [picture for picture in web_pictures() if picture.things]
    paths = [demo / "web" / f"{picture.id}.jpg" for picture in pictures]
    clip, names = Clip(warm_store), np.array([*THINGS])
    images = clip.images([Photo(path, file_hash(path)) for path in paths])
    named = names[(images @ clip.texts([f"a photo of a {name}." for name in names]).T).argmax(axis=1)]
    truth = np.array([picture.things[0] for picture in pictures])
    assert all((named[truth == name] == name).mean() >= 0.8 for name in CLASSES)
    assert np.isin(truth, [*CLASSES]).sum() < 0.85 * len(list((demo / "web").iterdir()))
