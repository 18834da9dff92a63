import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image
from scipy.io import savemat

from segreplay.datasets.class_list import classes_of, make_legend, voc_labels
from segreplay.datasets.masks import MaskFile
from segreplay.datasets.palette import palette
from segreplay.datasets.runs import Runs
from segreplay.errors import DatasetError
from tests.datasets.builders import grey, indexed, painted, pixels, read, save, stripes, write

LEGEND = make_legend(voc_labels(), classes_of(voc_labels()))
MASKS = arrays(np.int64, array_shapes(min_dims=2, max_dims=2), elements=st.sampled_from([*range(21), 255]))


def optimised(mask, colours):
    """As a PNG optimiser leaves it: a palette of the colours in use, in another order."""
    used, indices = np.unique(-mask, return_inverse=True)
    return indexed(indices.reshape(mask.shape), colours[-used])


def transparent(mask):
    return Image.fromarray(np.dstack([palette(256)[np.where(mask, mask, 7)], np.uint8(255 * (mask > 0))]))


KINDS = {
    "palette": indexed,
    "palette of other colours": lambda mask: indexed(mask, 255 - palette(256)),
    "palette of VOC's colours in another order": lambda mask: indexed(mask, np.roll(palette(256), 1, 0)),
    "optimised palette": lambda mask: optimised(mask, palette(256)),
    "grey": grey,
    "grey with alpha": lambda mask: grey(mask).convert("LA"),
    "grey as RGB": lambda mask: grey(mask).convert("RGB"),
    "16-bit": lambda mask: Image.fromarray(mask.astype(np.uint16)),
    "RGB": painted,
    "transparent background": transparent,
}


def read_file(path):
    mask = MaskFile(path, LEGEND).read()
    return np.repeat(*mask.runs).reshape(mask.height, mask.width).tolist()


def void_as_ignore(mask):
    return np.where(mask == 255, -1, mask).tolist()


def test_the_palette_has_vocs_colours():
    assert palette(256)[[1, 15, 255]].tolist() == [[128, 0, 0], [192, 128, 128], [224, 224, 192]]


@given(MASKS)
def test_runs_restore_the_mask(mask):
    assert np.repeat(*Runs.unpack(Runs.of(mask).pack())).tolist() == mask.ravel().tolist()


@pytest.mark.parametrize("kind", KINDS)
@given(mask=MASKS)
def test_every_kind_of_png_gives_the_same_ids(tmp_path_factory, kind, mask):
    path = tmp_path_factory.getbasetemp() / "mask.png"
    KINDS[kind](mask).save(path)
    assert read_file(path) == void_as_ignore(mask)


def test_a_grey_mask_that_an_optimiser_gave_a_palette(tmp_path):
    greys = np.repeat(np.arange(256), 3).reshape(256, 3)
    optimised(stripes(15, 8, 255), greys).save(tmp_path / "mask.png")
    assert read_file(tmp_path / "mask.png") == stripes(15, 8, -1).tolist()


def test_a_black_and_white_palette_is_one_class(tmp_path):
    indexed(stripes(1), [[0, 0, 0], [255, 255, 255]]).save(tmp_path / "mask.png")
    assert read_file(tmp_path / "mask.png") == stripes(1).tolist()


def test_arrays_give_the_same_ids(tmp_path):
    mask = stripes(20, -1, 3)
    np.save(tmp_path / "mask.npy", mask)
    savemat(tmp_path / "mask.mat", {"GTcls": {"Segmentation": mask}})
    assert read_file(tmp_path / "mask.npy") == read_file(tmp_path / "mask.mat") == mask.tolist()


@pytest.mark.parametrize(
    ("image", "named"),
    [(grey(stripes(1, 37)), "value 37"), (painted(stripes(1), [[0] * 3, [9, 8, 7]]), "colour (9, 8, 7)")],
)
def test_an_unknown_value_is_named_with_its_file(voc, store, image, named):
    save(voc / "SegmentationClass/a.png", image)
    with pytest.raises(DatasetError) as error:
        read(voc, store)
    assert f"a.png: no class has the {named}." in str(error.value)


def test_a_smoothly_resized_mask_is_refused(voc, store):
    save(voc / "SegmentationClass/a.png", painted(stripes(1, 2)).resize((9, 7)).resize((8, 6)))
    with pytest.raises(DatasetError, match=r"a\.png: no class has the colour \(\d+, \d+, \d+\).*resized"):
        read(voc, store)


def test_a_jpeg_mask_is_refused_even_if_its_values_are_classes(voc, store):
    save(voc / "SegmentationClass/a.png", grey(stripes(8, 8)), format="JPEG")
    with pytest.raises(DatasetError, match=r"a\.png: .*JPEG compression"):
        read(voc, store)


@pytest.mark.parametrize(
    "array", [np.zeros((2, 2, 3)), np.full((2, 2), 0.5), np.array([[{}]]), np.zeros((0, 3))]
)
def test_an_array_that_is_no_mask_is_refused(tmp_path, array):
    np.save(tmp_path / "mask.npy", array)
    with pytest.raises(DatasetError, match=r"mask\.npy: cannot be read as a mask"):
        read_file(tmp_path / "mask.npy")


@pytest.mark.parametrize("suffix", [".png", ".npy", ".mat"])
@given(share=st.floats(0, 1))
def test_a_cut_file_gives_the_whole_mask_or_an_error(tmp_path_factory, suffix, share):
    path, mask = tmp_path_factory.getbasetemp() / f"cut{suffix}", stripes(4, 9)
    if suffix == ".mat":
        savemat(path, {"GTcls": {"Segmentation": mask}}, do_compression=True)
    else:
        indexed(mask).save(path) if suffix == ".png" else np.save(path, mask)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    try:
        assert read_file(path) == mask.tolist()
    except DatasetError as error:
        assert path.name in str(error)


def test_more_than_255_classes(voc, store):
    write(voc / "classes.txt", "background\n" + "".join(f"kind {n}\n" for n in range(1, 301)))
    save(voc / "SegmentationClass/a.png", Image.fromarray(stripes(255, 256, 300, 65535).astype(np.uint16)))
    data = read(voc, store)
    assert pixels(data.training[0]) == stripes(255, 256, 300, -1).tolist()
    assert data.classes[300].name == "kind 300"
