import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from pycocotools import mask as rle

from segreplay.datasets.coco import CocoMask
from segreplay.errors import DatasetError
from segreplay.store import Store
from tests.datasets.builders import ids, names, photo, pixels, read, save, write

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:pycocotools")

TABLE = [[0, 0, 6, 0, 6, 4, 0, 4]]
CUP = [[1, 1, 3, 1, 3, 2, 1, 2]]


def document(name="a.jpg", cup=CUP):
    return {
        "categories": [{"id": 90, "name": "cup"}, {"id": 7, "name": "table"}],
        "images": [{"id": 1, "file_name": name, "width": 8, "height": 6}],
        "annotations": [
            {"image_id": 1, "category_id": 90, "segmentation": cup},
            {"image_id": 1, "category_id": 7, "segmentation": TABLE},
        ],
    }


def cup_on_table(table=1, cup=2):
    mask = np.zeros((6, 8), int)
    mask[:4, :6], mask[1, 1:3] = table, cup
    return mask.tolist()


def write_coco(root, content):
    write(root / "annotations/instances_default.json", json.dumps(content))
    save(root / "images/a.jpg", photo("a"))
    return root


@pytest.mark.parametrize(
    ("file", "folder"),
    [
        ("annotations/instances_{}2017.json", "{}2017"),
        ("annotations/instances_{}.json", "images/{}"),
        ("{}/_annotations.coco.json", "{}"),
        ("{}.JSON", "{}/images"),
        ("{}_coco.json", "{}"),
    ],
)
def test_splits_with_photos_of_one_name(root, store, file, folder):
    for split in ("train", "val"):
        write(root / file.format(split), "\ufeff" + json.dumps(document()))
        save(root / folder.format(split) / "a.jpg", photo(split))
    data = read(root, store)
    assert names(data) == ["table", "cup"]
    assert ids(data.training + data.validation) == [folder.format(split) + "/a" for split in ("train", "val")]
    assert pixels(data.training[0]) == cup_on_table()


def test_labelme2coco(root, store):
    content = document("JPEGImages\\a.jpg")
    content["categories"].append({"id": 0, "name": "_background_", "supercategory": None})
    write(root / "annotations.json", json.dumps(content))
    for folder in ("JPEGImages", "Visualization"):
        save(root / folder / "a.jpg", photo(folder))
    (record,) = read(root, store).training
    assert (record.id, pixels(record)) == ("JPEGImages/a", cup_on_table())


def test_a_parent_category_without_objects_is_no_class(root, store):
    content = document()
    content["categories"][0]["supercategory"] = "kitchen"
    content["categories"].append({"id": 0, "name": "kitchen", "supercategory": "none"})
    assert names(read(write_coco(root, content), store)) == ["table", "cup"]


def test_more_than_255_classes_in_the_order_of_a_class_list(root, store):
    write(root / "classes.txt", "".join(f"c{n}\n" for n in range(298)) + "Cup\nTable\n")
    assert pixels(read(write_coco(root, document()), store).training[0]) == cup_on_table(300, 299)


def test_two_years_of_one_split_are_not_guessed(root, store):
    write_coco(root, document())
    for year in (2014, 2017):
        write(root / f"annotations/instances_train{year}.json", json.dumps(document()))
    with pytest.raises(DatasetError, match="could be train2014 or train2017"):
        read(root, store)
    assert ids(read(root, store, train_split="train2017").training) == ["images/a"]


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2)), st.booleans())
def test_both_kinds_of_runs_give_the_mask(mask, compressed):
    edges = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    counts = np.diff([0, *edges, mask.size]).tolist()
    if compressed:
        counts = rle.encode(np.asfortranarray(mask, np.uint8))["counts"].decode()
    image = {"file_name": "a", "height": mask.shape[0], "width": mask.shape[1]}
    found = CocoMask(Path("x"), image, [(300, {"size": mask.shape, "counts": counts})], "").read()
    assert np.repeat(*found.runs).tolist() == (300 * mask).ravel().tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (document(cup=[]), "a box but no polygon or mask"),
        (document(cup={"size": [6, 8], "counts": [3, 4]}), "runs do not add up"),
        (document(cup={"size": [6, 8], "counts": "34"}), "a.jpg cannot be drawn"),
        (document(cup={"size": [8, 6], "counts": [48]}), "size is [8, 6], not [6, 8]"),
        (document(cup=[[0, 0, 1e9, 0, 1, 1]]), "far outside the photo"),
        (document("b.jpg"), "no photo b.jpg"),
        (document() | {"categories": [{"id": 7, "name": "table"}]}, "category 90, which are not both listed"),
        (document() | {"images": document()["images"] * 2}, "several images have the same id"),
        (document() | {"categories": document()["categories"] * 2}, "several categories have the same id"),
        (document() | {"images": [{**document()["images"][0], "width": 10**9}]}, "150,000,000 pixels"),
        ({"shapes": []}, "not COCO JSON"),
    ],
)
def test_a_bad_document_is_refused(root, store, content, message):
    with pytest.raises(DatasetError) as error:
        read(write_coco(root, content), store)
    assert "instances_default.json" in str(error.value) and message in str(error.value)


@given(data=st.data(), value=st.sampled_from([None, -1, 1.5, "", "x", [], [[1]], {}, [1], True]))
def test_a_wrong_value_gives_a_dataset_or_an_error(tmp_path_factory, data, value):
    root, content = tmp_path_factory.mktemp("coco"), document()
    row = content[data.draw(st.sampled_from(list(content)))][0]
    row[data.draw(st.sampled_from(list(row)))] = value
    try:
        found = read(write_coco(root, content), Store(root / ".store"))
    except DatasetError as error:
        assert "instances_default.json" in str(error)
    else:
        assert found.training[0].drawn == {1, 2} and all(names(found))
