import shutil

import numpy as np
import pytest
from scipy.io import savemat

from segreplay.errors import DatasetError
from tests.datasets.builders import (
    LISTS,
    grey,
    ids,
    indexed,
    names,
    painted,
    photo,
    pixels,
    read,
    save,
    stripes,
    write,
    write_voc,
)


def test_voc_without_a_class_list_has_its_twenty_classes(voc, store):
    data = read(voc, store)
    assert (len(names(data)), names(data)[0], names(data)[14]) == (20, "aeroplane", "person")
    assert (ids(data.training), ids(data.validation)) == (["a", "b"], ["v"])


def test_training_images_that_are_in_validation_are_left_out_and_counted(voc, store, capsys):
    write(voc / LISTS / "train.txt", "a\nv\ncopy\n")
    shutil.copy(voc / "JPEGImages/v.jpg", voc / "JPEGImages/copy.jpg")
    shutil.copy(voc / "SegmentationClass/v.png", voc / "SegmentationClass/copy.png")
    write(voc / "tags.csv", "image,class\nv,cat\n")
    data = read(voc, store)
    assert (ids(data.training), data.also_in_validation) == (["a"], 2)
    assert "2 training images are also in the validation split" in capsys.readouterr().err


def test_another_validation_split_keeps_both_out_of_training(voc, store):
    write(voc / LISTS / "train.txt", "a\nb\nv\n")
    write(voc / LISTS / "val_official.txt", "b\n")
    data = read(voc, store, val_split="val_official")
    assert (ids(data.training), ids(data.validation)) == (["a"], ["b"])
    with pytest.raises(DatasetError, match=r"no split test. Choose among train, val, val_official, all"):
        read(voc, store, val_split="test")


def test_augmented_masks_fill_in_where_voc_has_none(voc, store):
    save(voc / "JPEGImages/s.jpg", photo("s"))
    for name in "asv":
        save(voc / f"SegmentationClassAug/{name}.png", grey(stripes(9)))
    data = read(voc, store)
    assert {record.id: record.drawn for record in data.training} == {"a": {1}, "b": {2, 3}, "s": {9}}
    assert data.validation[0].drawn == {1, 2, 3}
    assert ids(read(voc, store, train_split="train").training) == ["a", "b"]


@pytest.mark.parametrize("given", [".", "VOCdevkit", "VOCdevkit/VOC2012"])
def test_sbd_is_found_beside_voc(root, store, given):
    write_voc(root / "VOCdevkit/VOC2012", {"a": stripes(1)}, {"v": stripes(2)})
    sbd = root / "benchmark_RELEASE/dataset"
    write(sbd / "train.txt", "a\nv\n")
    write(sbd / "val.txt", "s\n")
    save(sbd / "img/s.jpg", photo("s"))
    (sbd / "cls").mkdir()
    for name in "asv":
        savemat(sbd / f"cls/{name}.mat", {"GTcls": {"Segmentation": np.uint8(stripes(9, 0, 8))}})
    data = read(root / given, store)
    assert [pixels(record) for record in data.training] == [stripes(1).tolist(), stripes(9, 0, 8).tolist()]
    assert data.also_in_validation == 1


@pytest.mark.parametrize(
    ("photos", "masks"),
    [
        ("images/{split}/{name}.jpg", "masks/{split}/{name}.png"),
        ("{split}/Images/{name}.jpg", "{split}/Labels/{name}_mask.png"),
        ("images/{name}.jpg", "annotations/{name}.png"),
        ("images/{split}/0.jpg", "masks/{split}/0.png"),
    ],
)
def test_plain_folders(root, store, photos, masks):
    write(root / "classes.txt", "fox\nowl\n")
    for split, name, value in (("train", "a", 1), ("valid", "b", 2), ("test", "c", 2)):
        save(root / photos.format(split=split, name=name), photo(name))
        save(root / masks.format(split=split, name=name), grey(stripes(value)))
        if "split" not in photos:
            write(root / f"{split}.txt", name)
    data = read(root, store)
    assert [pixels(r) for r in data.training + data.validation] == [stripes(1).tolist(), stripes(2).tolist()]


def test_without_splits_a_share_of_each_class_is_held_out(root, store, capsys):
    write(root / "classes.txt", "fox\nowl\ndeer\n")
    for number, value in enumerate([1] * 10 + [2] * 5 + [3]):
        save(root / f"images/{number}.jpg", photo(number))
        save(root / f"masks/{number}.png", grey(stripes(value)))
    save(root / "images/unlabelled.jpg", photo("unlabelled"))
    data = read(root, store)
    assert sorted(max(record.drawn) for record in data.validation) == [1, 1, 2]
    assert sorted(ids(data.training + data.validation), key=int) == [str(number) for number in range(16)]
    said = capsys.readouterr().err
    assert "3 images are held out" in said and "1 photos" in said


@pytest.mark.parametrize("kind", [painted, indexed])
def test_a_cvat_export_is_matched_by_name(root, store, kind):
    colours = [[128, 0, 0], [0, 0, 0], [250, 50, 83], [224, 224, 192]]
    labels = "dog:128,0,0::\nbackground:0,0,0::\nsign: stop:250,50,83:pole:\nignored:224,224,192::\n"
    write(root / "labelmap.txt", "# label:color_rgb:parts:actions\n" + labels)
    write(root / "classes.txt", "sign: stop\ndog\n")
    write(root / LISTS / "default.txt", "day one/frame 1\n")
    save(root / "JPEGImages/day one/frame 1.jpg", photo("a", (1, 4)))
    save(root / "SegmentationClass/day one/frame 1.png", kind(np.array([[0, 1, 2, 3]]), colours))
    data = read(root, store)
    assert (names(data), pixels(data.training[0])) == (["sign: stop", "dog"], [[2, 0, 1, -1]])


@pytest.mark.parametrize("suffix", [".png", ".npy"])
def test_labelme2voc_is_matched_by_name(root, store, suffix):
    write(root / "labels.txt", "__ignore__\n_background_\nowl\nfox\n")
    write(root / "classes.csv", "name\nfox\nowl\n")
    save(root / "JPEGImages/a.jpg", photo("a"))
    mask = root / f"SegmentationClass/a{suffix}"
    mask.parent.mkdir()
    np.save(mask, stripes(1, 2, -1)) if suffix == ".npy" else save(mask, indexed(stripes(1, 2, 255)))
    assert pixels(read(root, store).training[0]) == stripes(2, 1, -1).tolist()


def test_each_labelme_folder_has_its_own_numbering(root, store):
    for name, labels in (("a_json", "owl\nfox"), ("b_json", "fox\ndeer")):
        write(root / name / "label_names.txt", f"_background_\n{labels}\n")
        save(root / name / "img.png", photo(name))
        save(root / name / "label.png", indexed(stripes(1, 2)))
    data = read(root, store)
    assert names(data) == ["deer", "fox", "owl"]
    assert [pixels(record) for record in data.training] == [stripes(3, 2).tolist(), stripes(2, 1).tolist()]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["JPEGImages/a.jpg"], "holds no dataset. It needs JPEGImages and SegmentationClass"),
        (["SegmentationClass/a.png"], "no folder JPEGImages"),
        (["images/a.jpg", "masks/a.png"], "has no class list"),
    ],
)
def test_an_incomplete_dataset_says_what_it_lacks(root, store, files, message):
    for name in files:
        save(root / name, photo(name))
    with pytest.raises(DatasetError, match=message):
        read(root, store)


def test_a_missing_folder_is_named(root, store):
    with pytest.raises(DatasetError, match="nowhere: no such folder"):
        read(root / "nowhere", store)
