import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from segreplay.datasets.steps import IGNORE
from segreplay.training.augment import PADDING, cut_labels, cut_photo, resized_crop, scaled_crop

SIDES = st.integers(1, 700)


@given(SIDES, SIDES, st.integers(0, 10**6))
def test_a_resized_crop_lies_inside_the_photo_and_is_never_padded(width, height, seed):
    window = resized_crop(width, height, 32, np.random.default_rng(seed))
    left, top, right, bottom = window.box
    assert 0 <= left < right <= width
    assert 0 <= top < bottom <= height
    assert cut_labels(np.ones((height, width), np.int16), (width, height), window, 32).all()


@given(SIDES, SIDES, st.integers(0, 10**6))
def test_padding_is_void(width, height, seed):
    window = scaled_crop(width, height, 64, np.random.default_rng(seed))
    pixels = cut_photo(Image.new("RGB", (width, height), "white"), window, 64)
    labels = cut_labels(np.ones((height, width), np.int16), (width, height), window, 64)
    assert ((pixels == PADDING).all(2) == (labels == IGNORE)).all()


@pytest.mark.parametrize("draw", [resized_crop, scaled_crop])
@pytest.mark.parametrize("coarser", [1, 4])
def test_labels_follow_their_pixels(draw, coarser):
    labels = np.zeros((120, 160), np.int16)
    labels[20:100, 8:72] = 1
    photo = Image.fromarray(labels.astype(np.uint8) * 255).convert("RGB")
    windows = [draw(160, 120, 96, np.random.default_rng(seed)) for seed in range(20)]
    assert {window.flip for window in windows} == {True, False}
    for window in windows:
        cut = cut_labels(labels[::coarser, ::coarser], photo.size, window, 96)
        assert np.mean((cut_photo(photo, window, 96)[..., 0] > 127) == (cut == 1)) > 0.99
