import io

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

from segreplay.images import list_photos, read_photo
from segreplay.sources.duplicates import copies_of, representatives
from segreplay.sources.fingerprints import fingerprint, stacked
from tests.fakes.pictures import COPIES, encode, picture, scaled
from tests.sources.conftest import column, crawled


def prints(bodies):
    return stacked(fingerprint(io.BytesIO(body)) for body in bodies)


def flipped(original, rows, columns):
    """The fingerprint with a block of its 16x16 signs changed."""
    signs = np.unpackbits(original).reshape(16, 16)
    signs[rows, columns] ^= 1
    return np.packbits(signs)


@pytest.fixture(params=["generated", "real"])
def photos(request):
    if request.param == "generated":
        return [picture(seed, (200, 150)) for seed in range(20)]
    dataset = request.getfixturevalue("shared") / "voc-mini"
    ids = (dataset / "ImageSets/Segmentation/val.txt").read_text().split()[::32]
    return [read_photo(dataset / "JPEGImages" / f"{name}.jpg") for name in ids]


def test_no_copy_of_a_dataset_photo_is_usable_and_other_photos_come_once(web, store, photos):
    dataset, others = photos[:10], photos[10:]
    for photo in photos:
        for copy in COPIES.values():
            web.add("dog", copy(photo))
    rows = crawled({"dog": 500}, web.source("wikimedia"), store, prints(map(encode, dataset)))
    by_photo = [[] for _ in photos]
    for row in rows:
        number = int(row["page"].rpartition(":")[2].removesuffix(".jpg"))
        by_photo[(number - 1) // len(COPIES)].append(row["status"])
    assert by_photo[:10] == [["dataset_copy"] * len(COPIES)] * len(dataset)
    assert list(map(sorted, by_photo[10:])) == [["duplicate"] * (len(COPIES) - 1) + ["ok"]] * len(others)


def test_a_query_that_finds_a_duplicate_gets_the_best_copy_with_its_own_credit(web, name, store):
    large = picture(0, (400, 300))
    web.add("cat", encode(scaled(large, 100)), author="Reposter")
    web.add("dog", encode(large), author="Owner")
    web.add("dog", encode(large), author="Owner")
    rows = crawled({"cat": 1, "dog": 2}, web.source(name), store)
    assert [(row["query"], row["status"], row["author"]) for row in rows] == [
        ("cat", "duplicate", "Reposter"),
        ("cat", "ok", "Owner"),
        ("dog", "ok", "Owner"),
        ("dog", "duplicate", "Owner"),
    ]
    assert rows[1]["url"] == rows[2]["url"]
    assert column(rows, "rank") == [0, 0, 0, 1]


def test_mirrored_trimmed_and_exif_turned_copies_are_caught(photos):
    exif = Image.Exif()
    exif[0x0112] = 6
    edits = [
        lambda photo: encode(ImageOps.mirror(photo)),
        lambda photo: encode(ImageOps.crop(photo, min(photo.size) // 100)),
        lambda photo: encode(photo.rotate(90, expand=True), exif=exif),
    ]
    copies = prints(edit(photo) for photo in photos for edit in edits)
    caught = copies_of(copies, prints(map(encode, photos[:10])))
    assert caught.tolist() == [index < 30 for index in range(len(copies))]


def test_the_demos_pictures_are_all_told_apart(demo):
    dataset, web = (
        stacked(map(fingerprint, list_photos(demo / part))) for part in ("dataset/JPEGImages", "web")
    )
    assert representatives(web).tolist() == list(range(len(web)))
    assert not copies_of(web, dataset).any()


def test_a_coarse_sign_counts_as_four_fine_ones():
    (original,) = prints([encode(picture(0))])
    fine_78, fine_80 = (
        flipped(original, slice(10, 16), slice(13)),
        flipped(original, slice(11, 16), slice(16)),
    )
    coarse_72, coarse_80 = flipped(original, slice(3), slice(6)), flipped(original, slice(4), slice(5))
    near = copies_of(np.stack([fine_78, fine_80, coarse_72, coarse_80]), original[None])
    assert near.tolist() == [True, False, True, False]


def test_a_chain_of_look_alikes_does_not_merge_its_ends():
    (first,) = prints([encode(picture(0))])
    middle, last = flipped(first, slice(13, 16), slice(16)), flipped(first, slice(10, 16), slice(16))
    assert representatives(np.stack([first, middle, last])).tolist() == [0, 0, 2]


@given(st.lists(st.integers(0, 9)), st.integers(0, 2**32))
def test_each_noisy_copy_joins_the_first_of_its_kind(kinds, seed):
    rng = np.random.default_rng(seed)
    signs = rng.integers(0, 2, (10, 256), np.uint8)[kinds]
    for row in signs:
        row[rng.integers(0, 256, rng.integers(8))] ^= 1
    assert representatives(np.packbits(signs, axis=1)).tolist() == [kinds.index(kind) for kind in kinds]
