import csv
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.captions.captioner import caption_photos
from segreplay.captions.supplied import MAX_CAPTION, supplied_captions
from segreplay.errors import DatasetError
from segreplay.images import Photo
from tests.captions.conftest import caption_params

PHOTOS = [Photo(Path("/data/train/001.jpg"), "1"), Photo(Path("/data/train/Café b.png"), "2")]
CAPTIONS = ["a dog, asleep", "=a <b>cat</b>"]


def saved(folder, text):
    path = folder / "captions.csv"
    path.write_bytes(text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        'image,caption\n001,"a dog,\nasleep"\nCafé b,=a <b>cat</b>\n',
        "\ufeffCaption;File Name\r\n\r\n=a <b>cat</b>;CAFÉ B.PNG\r\n a dog,  asleep ;001.jpg\r\n;\r\n",
        "Mine\nimage\tnote\ttext\ntrain\\001.jpg\t\ta dog, asleep\n/data/train/Café b.png\t\t=a <b>cat</b>",
        "image;caption\nval/001.jpg;a bus\n001;\n001;a dog, asleep\n001;pet\nCafé b;=a <b>cat</b>\n9;a cow\n",
    ],
)
def test_files_as_people_save_them(text, tmp_path, store):
    assert caption_photos(PHOTOS, caption_params("file", file=saved(tmp_path, text)), store) == CAPTIONS


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("image,caption\n001,a dog\nCafé b,\n", r"no caption for 1 of 2 .*Café b\.png"),
        ("001,a dog\nCafé b,a cat\n", "image,caption"),
        ("image,caption\n001,a dog, asleep\nCafé b,a cat\n", "row 2"),
        ("image,caption\n001," + "x" * (MAX_CAPTION + 1), "row 2: over the limit"),
    ],
    ids=["empty caption", "no header", "bare comma", "too long"],
)
def test_a_bad_file_is_refused(text, fault, tmp_path):
    with pytest.raises(DatasetError, match=rf"captions\.csv.*{fault}"):
        supplied_captions(saved(tmp_path, text), PHOTOS)


def test_a_name_that_fits_two_photos_is_refused(tmp_path):
    twins = [PHOTOS[0], Photo(Path("/data/more/001.jpg"), "3")]
    with pytest.raises(DatasetError, match="row 2: 001 could be"):
        supplied_captions(saved(tmp_path, "image,caption\n001,a dog\n"), twins)
    named = saved(tmp_path, "image,caption\nmore/001,a cat\ntrain/001,a dog\n")
    assert supplied_captions(named, twins) == ["a dog", "a cat"]


def test_the_file_and_its_captioner_go_together(tmp_path):
    with pytest.raises(DatasetError, match=r"no such file\. Set caption\.file"):
        supplied_captions(tmp_path / "none.csv", PHOTOS)
    with pytest.raises(ValueError, match=r"needs caption\.file"):
        caption_params("file")
    with pytest.raises(ValueError, match="would not be read"):
        caption_params("vocabulary", file="captions.csv")


WORDS = st.lists(st.text("aé猫'\",;=<|#", min_size=1), min_size=1).map(" ".join)


@given(captions=st.lists(WORDS, min_size=2, max_size=2), separator=st.sampled_from(",;\t"))
def test_what_a_csv_writer_wrote_is_read_back(captions, separator, tmp_path_factory):
    path = tmp_path_factory.getbasetemp() / "written-captions.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = zip([photo.path.name for photo in PHOTOS], captions, strict=True)
        csv.writer(file, delimiter=separator).writerows([("image", "caption"), *rows])
    assert supplied_captions(path, PHOTOS) == captions
