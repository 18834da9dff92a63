import os
import struct
import unicodedata
import zlib

import numpy as np
import pytest
from PIL import Image

from segreplay.datasets import scan
from segreplay.errors import DatasetError
from segreplay.images import read_photo
from tests.datasets.builders import LISTS, ids, indexed, photo, pixels, read, save, stripes, write

# What a camera does to the upright view, for each EXIF orientation that undoes it.
STORED = {
    2: np.fliplr,
    3: lambda view: np.rot90(view, 2),
    4: np.flipud,
    5: lambda view: view.swapaxes(0, 1),
    6: np.rot90,
    7: lambda view: np.rot90(view, 2).swapaxes(0, 1),
    8: lambda view: np.rot90(view, -1),
}


def save_turned(path, mask, orientation):
    """A photo that is bright where the mask has a class."""
    exif = Image.Exif()
    exif[0x0112] = orientation
    save(path, Image.fromarray(np.uint8(255 * (STORED[orientation](mask) > 0))), exif=exif, quality=100)


def assert_aligned(record, mask):
    assert pixels(record) == mask.tolist()
    assert ((np.asarray(read_photo(record.photo.path))[..., 0] > 128) == (mask > 0)).all()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
@pytest.mark.parametrize("orientation", STORED)
def test_a_mask_drawn_on_the_upright_photo(voc, store, orientation, suffix):
    (voc / "JPEGImages/a.jpg").unlink()
    save_turned(voc / f"JPEGImages/a{suffix}", stripes(1), orientation)
    assert_aligned(read(voc, store).training[0], stripes(1))


@pytest.mark.parametrize("orientation", STORED)
def test_masks_drawn_on_the_stored_pixels(voc, store, orientation):
    """The quarter turn of `b` shows how the tool worked, which settles a half turn or a mirror of `a`."""
    for name, mask, turn in (("a", stripes(1), orientation), ("b", stripes(2, 3), 6)):
        save_turned(voc / f"JPEGImages/{name}.jpg", mask, turn)
        save(voc / f"SegmentationClass/{name}.png", indexed(STORED[turn](mask)))
    a, b = read(voc, store).training
    assert_aligned(a, stripes(1))
    assert_aligned(b, stripes(2, 3))


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("a.JPG", Image.new("CMYK", (8, 6), (55, 155, 205, 0)), (200, 100, 50)),
        ("a.jpeg", Image.new("L", (8, 6), 90), (90, 90, 90)),
        ("a.png", Image.new("RGBA", (8, 6), (200, 100, 50, 255)), (200, 100, 50)),
        ("a.PNG", Image.new("I;16", (8, 6), 90 * 257), (90, 90, 90)),
        ("a.webp", Image.new("RGB", (8, 6), (200, 100, 50)), (200, 100, 50)),
    ],
)
def test_any_kind_of_photo_reads_as_rgb(voc, store, name, image, colour):
    (voc / "JPEGImages/a.jpg").unlink()
    save(voc / "JPEGImages" / name, image)
    record = read(voc, store).training[0]
    assert (record.id, record.width, record.height) == ("a", 8, 6)
    assert read_photo(record.photo.path).getpixel((3, 3)) == pytest.approx(colour, abs=3)


def test_a_name_with_spaces_and_the_accents_of_macos(voc, store):
    name = unicodedata.normalize("NFD", "été 1.5")
    (voc / "JPEGImages/a.jpg").rename(voc / f"JPEGImages/{name}.jpg")
    (voc / "SegmentationClass/a.png").rename(voc / f"SegmentationClass/{name}.png")
    write(voc / LISTS / "train.txt", "été 1.5\n")
    assert ids(read(voc, store).training) == [name]


def test_system_files_are_ignored(voc, store):
    (voc / LISTS / "train.txt").unlink()
    for folder in ("JPEGImages", "SegmentationClass", LISTS):
        for name in (".DS_Store", "._a.jpg", "._a.png", "._val.txt", "Thumbs.db"):
            write(voc / folder / name, "junk")
    assert ids(read(voc, store).training) == ["a", "b"]


def test_one_error_lists_every_fault(voc, store):
    write(voc / LISTS / "train.txt", "a\nb\nlost\nbare\n")
    save(voc / "JPEGImages/bare.jpg", photo("bare"))
    save(voc / "JPEGImages/a.jpg", photo("a", (6, 9)))
    save(voc / "JPEGImages/b.jpg", photo("b", (12, 16)))
    cut = voc / "JPEGImages/v.jpg"
    cut.write_bytes(cut.read_bytes()[:-40])
    with pytest.raises(DatasetError) as error:
        read(voc, store)
    for part in (
        "has 5 faults",
        "train.txt, row 3: no photo 'lost'",
        "train.txt, row 4: no mask for bare",
        "a.jpg is 9x6",
        "b.png: the mask is 8x6",
        "v.jpg: cannot be read",
    ):
        assert part in str(error.value)


def test_two_photos_of_one_name_are_refused(voc, store):
    save(voc / "JPEGImages/a.png", photo("other"))
    with pytest.raises(DatasetError, match=r"a could be .*a\.jpg or .*a\.png"):
        read(voc, store)


@pytest.mark.parametrize("folder", ["JPEGImages", "SegmentationClass"])
def test_too_many_pixels_are_refused_from_the_header(voc, store, folder):
    path = next((voc / folder).glob("a.*"))
    photo("a").save(path, "PNG")
    png = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + png[24:29]
    path.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(DatasetError, match="20000x20000 is over the limit of 150,000,000 pixels"):
        read(voc, store)


def test_too_many_bytes_are_refused(voc, store):
    os.truncate(voc / "JPEGImages/a.jpg", scan.MAX_FILE_BYTES + 1)
    with pytest.raises(DatasetError, match=r"a\.jpg: 1,000,000,001 bytes is over the limit"):
        read(voc, store)


def test_a_warm_store_opens_no_image(voc, store, monkeypatch):
    cold = read(voc, store)
    monkeypatch.delattr(Image, "open")
    assert read(voc, store) == cold


def test_a_changed_mask_or_class_list_is_read_again(voc, store):
    read(voc, store)
    save(voc / "SegmentationClass/a.png", indexed(stripes(3)))
    assert read(voc, store).training[0].drawn == {3}
    write(voc / "classes.csv", "name,id\nx,3\ny,2\nz,1\n")
    assert read(voc, store).training[0].drawn == {1}
