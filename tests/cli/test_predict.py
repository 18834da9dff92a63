import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from segreplay import api
from segreplay.api.masks import mask_paths
from segreplay.datasets.palette import palette
from segreplay.mask_files import overlay, write_mask
from tests.cli.conftest import OLD, contents, refusal, segreplay


@pytest.fixture
def photos(validation_photos):
    """An apple, a car and a bird."""
    Path("photos").mkdir()
    for path, name in zip(validation_photos, OLD, strict=False):
        shutil.copy(path, f"photos/{name}.jpg")
    return Path("photos")


def read(path):
    with Image.open(path) as image:
        return np.asarray(image)


def test_masks_are_palette_pngs_that_match_the_truth(model, photos, demo):
    assert segreplay("predict", model, photos, "-o", "masks")[:2] == (
        0,
        "Wrote masks for 3 of 3 photos to masks.\n",
    )
    legend = json.loads(Path("masks/legend.json").read_text())["classes"]
    assert legend[2] == {"id": 2, "name": "car", "colour": "#008000"}
    assert len(contents(Path("masks"))) == 4
    for number, name in enumerate(OLD):
        with Image.open(f"masks/{name}.png") as mask:
            assert (mask.mode, mask.getpalette()[:6]) == ("P", [0, 0, 0, 128, 0, 0])
            found = np.asarray(mask) == number + 1
        truth = read(demo / f"dataset/SegmentationClass/val_{number:04}.png")
        assert found[truth == number + 1].mean() > 0.7
        assert found[truth == 0].mean() < 0.05


def test_a_turned_photo_gets_the_mask_and_overlay_of_the_upright_one(model, photos):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    with Image.open("photos/car.jpg") as car:
        car.save("photos/upright.png")
        car.transpose(Image.Transpose.ROTATE_90).save("photos/Côté 1.PNG", exif=exif)
    api.predict(model, photos, "masks", overlays=True)
    np.testing.assert_array_equal(read("masks/Côté 1.png"), read("masks/upright.png"))
    np.testing.assert_array_equal(read("masks/Côté 1.overlay.jpg"), read("masks/upright.overlay.jpg"))


def test_an_overlay_tints_objects_only():
    tinted = overlay(Image.new("RGB", (2, 1), (0, 0, 255)), np.array([[0, 1]], np.uint8), palette(2))
    # 150 / 255 of (128, 0, 0), and 105 / 255 of the photo.
    assert np.asarray(tinted).tolist() == [[[0, 0, 255], [75, 0, 105]]]


@pytest.mark.parametrize(("n_classes", "mode"), [(2, "P"), (255, "P"), (256, "I;16"), (1000, "I;16")])
def test_every_class_id_survives_the_file(n_classes, mode):
    ids = np.arange(n_classes)[None]
    write_mask(Path("mask.png"), ids, palette(n_classes))
    with Image.open("mask.png") as mask:
        assert mask.mode == mode
        np.testing.assert_array_equal(mask, ids)


def test_unreadable_photos_lose_no_others(model, photos):
    api.predict(model, photos, "clean")
    Path("photos/a.jpg").write_text("<html>")
    Path("photos/b.jpg").write_bytes(Path("photos/car.jpg").read_bytes()[:1500])
    Path("photos/z.png").touch()
    status, out, err = segreplay("predict", model, photos, "-o", "masks")
    assert (status, out) == (3, "Wrote masks for 3 of 6 photos to masks.\n")
    assert [Path(line.split(": ")[1]).name for line in err.splitlines() if "error" in line] == [
        "a.jpg",
        "b.jpg",
        "z.png",
    ]
    assert contents(Path("masks")) == contents(Path("clean"))
    assert "cannot be read as a photo" in refusal("predict", model, "photos/a.jpg", "-o", "masks")


def test_a_second_run_replaces_its_own_files_and_does_not_read_them(model, photos):
    for _ in range(2):
        result = api.predict(model, photos, "photos/masks", overlays=True)
        assert [mask.name for mask in result.masks.values()] == ["apple.png", "bird.png", "car.png"]


@pytest.mark.parametrize("name", ["car.png", "car.overlay.jpg", "legend.json"])
def test_another_file_in_the_way_stops_it_before_it_writes(model, photos, name):
    Path("truth").mkdir()
    Image.new("L", (4, 4)).save(f"truth/{name}", "png")
    before = contents(Path())
    assert f"{name}: would be overwritten" in refusal("predict", model, photos, "--overlays", "-o", "truth")
    assert contents(Path()) == before


def test_a_png_photo_is_not_replaced_by_its_mask(model):
    Image.new("RGB", (30, 30)).save("photo.png")
    assert "would be overwritten" in refusal("predict", model, "photo.png", "-o", ".")


@pytest.mark.parametrize(
    ("images", "cause"), [("nowhere", "no such file or folder"), (".", "no photos there")]
)
def test_no_photos_is_an_error(model, images, cause):
    assert cause in refusal("predict", model, images, "-o", "masks")
    assert not Path("masks").exists()


def test_names_that_collide(tmp_path):
    names = ["one/a.jpg", "one/a.png", "one/b.jpg", "one/deep/b.jpg", "two/b.jpg"]
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    targets = mask_paths([tmp_path / "one", tmp_path / "two/b.jpg", tmp_path / "one/b.jpg"], Path())
    expected = ["one/a.jpg.png", "one/a.png.png", "one/b.png", "one/deep/b.png", "two/b.png"]
    assert targets == {tmp_path / name: Path(mask) for name, mask in zip(names, expected, strict=True)}


@given(
    st.sets(
        st.tuples(
            st.sampled_from(["a", "A", "a.jpg", "a.JPG", "a.jpg-2"]),
            st.sampled_from([".jpg", ".JPG", ".png"]),
        ),
        min_size=1,
    )
)
def test_no_two_photos_share_a_mask_even_where_case_is_ignored(names):
    with TemporaryDirectory() as folder:
        for parts in names:
            Path(folder, "".join(parts)).touch()
        targets = mask_paths([Path(folder)], Path("masks"))
        assert len({str(mask).lower() for mask in targets.values()}) == len(list(Path(folder).iterdir()))
