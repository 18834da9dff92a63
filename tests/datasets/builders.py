"""Tiny datasets, and short ways to read them."""

from pathlib import Path

import numpy as np
from PIL import Image

from segreplay.datasets.dataset import read_dataset
from segreplay.datasets.palette import palette
from segreplay.datasets.prepare import prepare
from segreplay.datasets.runs import Runs
from segreplay.files import text_hash
from segreplay.params.dataset import DatasetParams
from segreplay.params.scenario import ScenarioParams

LISTS = Path("ImageSets/Segmentation")


def stripes(*values):
    """A 6 x 8 mask with the values side by side in its upper rows, so that a turn or a mirror shows."""
    mask = np.zeros((6, 8), int)
    mask[:4, : len(values)] = values
    return mask


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def save(path, image, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    image.save(path, **options)


def photo(name, shape=(6, 8)):
    """Noise, the same for the same name."""
    rng = np.random.default_rng(int(text_hash(name), 16))
    return Image.fromarray(rng.integers(0, 256, (*shape, 3), np.uint8))


def grey(mask):
    return Image.fromarray(mask.astype(np.uint8))


def indexed(mask, colours=None):
    image = grey(mask)
    image.putpalette((palette(256) if colours is None else np.uint8(colours)).tobytes())
    return image


def painted(mask, colours=None):
    return Image.fromarray((palette(256) if colours is None else np.uint8(colours))[mask])


def write_voc(root, train, val, classes=None):
    """`train` and `val` map ids to masks."""
    for split, masks in (("train", train), ("val", val)):
        write(root / LISTS / f"{split}.txt", "".join(f"{name}\n" for name in masks))
        for name, mask in masks.items():
            save(root / f"JPEGImages/{name}.jpg", photo(name, mask.shape))
            save(root / f"SegmentationClass/{name}.png", indexed(mask))
    if classes:
        write(root / "classes.txt", "".join(f"{name}\n" for name in classes))
    return root


def dataset_params(root, **changes):
    usual = {"train_split": None, "val_split": None, "val_fraction": 0.2, "synonyms": True}
    return DatasetParams(root=root, **usual | changes)


def scenario_params(base="all", *sizes, protocol="overlapped", order="dataset"):
    steps = {f"step{k}": {"after": f"step{k - 1}", "classes": n} for k, n in enumerate(sizes, 1)}
    return ScenarioParams(name="test", protocol=protocol, order=order, base=base, steps=steps)


def read(root, store, **changes):
    return read_dataset(dataset_params(root, **changes), store)


def prepared(root, store, *sizes, supervision="masks", **scenario):
    return prepare(dataset_params(root), scenario_params(*sizes, **scenario), supervision, store)


def ids(records):
    return [record.id for record in records]


def names(data):
    return [info.name for info in data.classes[1:]]


def pixels(record):
    return np.repeat(*Runs.unpack(record.mask)).reshape(record.height, record.width).tolist()
