import os
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.datasets.demo import web_pictures
from segreplay.errors import SourceError
from segreplay.files import file_hash
from segreplay.images import read_photo
from segreplay.params.overrides import load_params
from segreplay.params.source import SourceParams
from segreplay.sources.crawl import check_source
from segreplay.sources.fingerprints import fingerprint, stacked
from segreplay.sources.folder import nearest
from segreplay.sources.table import candidate_photos
from tests.fakes.pictures import encode, scaled
from tests.sources.conftest import column, crawled


def folder_source(root):
    return load_params().get("source", SourceParams).model_copy(update={"root": root})


@pytest.fixture
def pool(demo, tmp_path):
    """Three cars and three apples, each named for what it shows."""
    folder = tmp_path / "my photos"
    (folder / "été").mkdir(parents=True)
    for thing in ("car", "apple"):
        for index, shown in enumerate([one for one in web_pictures() if one.things == (thing,)][:3]):
            shutil.copy(demo / "web" / f"{shown.id}.jpg", folder / "été" / f"{thing}{index}.JPG")
    return folder


def test_clip_finds_what_a_query_names_even_past_77_tokens(pool, warm_store):
    long = "a photo of an apple" + ", an apple" * 100
    rows = crawled({"a photo of a car": 3, long: 50}, folder_source(pool), warm_store)
    assert column(rows, "rank") == [0, 1, 2, 0, 1, 2, 3, 4, 5]
    assert [row["url"][4:-5] for row in rows] == ["car"] * 3 + ["apple"] * 3 + ["car"] * 3
    photos = candidate_photos(column(rows, "url"), column(rows, "sha256"), folder_source(pool), warm_store)
    assert [file_hash(photo.path) for photo in photos] == column(rows, "sha256")


def test_copies_and_broken_files_get_a_status_and_no_place_among_the_results(pool, warm_store):
    (pool / "small.jpg").write_bytes(encode(scaled(read_photo(pool / "été/car0.JPG"), 100)))
    (pool / "half.jpg").write_bytes((pool / "été/car1.JPG").read_bytes()[:-500])
    (pool / "page.jpg").write_text("<html>")
    for litter in ("._car0.jpg", ".DS_Store", "Thumbs.db"):
        (pool / litter).write_text("litter")
    blocked = stacked([fingerprint(pool / "été/car2.JPG")])
    rows = crawled({"a photo of a car": 2}, folder_source(pool), warm_store, blocked)
    assert {row["url"]: row["status"] for row in rows} == {
        "été/car0.JPG": "ok",
        "été/car1.JPG": "ok",
        "été/car2.JPG": "dataset_copy",
        "small.jpg": "duplicate",
        "half.jpg": "not_an_image",
        "page.jpg": "not_an_image",
    }


def test_a_replaced_file_is_hashed_again_even_with_its_old_size_and_date(pool, warm_store):
    path, queries = pool / "été/car0.JPG", {"a photo of a car": 6}
    body, status = path.read_bytes(), path.stat()
    crawled(queries, folder_source(pool), warm_store)
    path.write_bytes(body.replace(b"JFIF\0\1\1", b"JFIF\0\1\2"))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert path.read_bytes() != body
    assert file_hash(path) in column(crawled(queries, folder_source(pool), warm_store), "sha256")


def test_a_folder_that_cannot_be_searched_is_refused(tmp_path):
    with pytest.raises(SourceError, match=r"no such folder\. Point source\.root"):
        check_source(folder_source(tmp_path / "absent"))
    with pytest.raises(SourceError, match="holds no photos"):
        check_source(folder_source(tmp_path))
    (tmp_path / os.fsdecode(b"caf\xe9.jpg")).touch()
    with pytest.raises(SourceError, match="not UTF-8"):
        check_source(folder_source(tmp_path))


@given(st.integers(1, 30), st.lists(st.integers(1, 40), min_size=1, max_size=5), st.integers(0, 2**32))
def test_the_search_agrees_with_a_plain_sort(count, wanted, seed):
    rng = np.random.default_rng(seed)
    texts, images = rng.normal(size=(len(wanted), 8)), rng.normal(size=(count, 8))
    best = nearest(texts, images, {str(index): most for index, most in enumerate(wanted)})
    for text, most, rows in zip(texts, wanted, best.values(), strict=True):
        assert rows == sorted(range(count), key=(-images @ text).__getitem__)[:most]
