import numpy as np
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from segreplay.models.head import CELLS, Classifier
from segreplay.models.pixels import resample_labels
from segreplay.models.predictor import best_classes

sides = st.integers(1, 40)


@given(st.integers(0, 1000), sides, sides)
def test_best_classes_is_the_argmax_of_the_upsampled_winners(seed, width, height):
    logits = torch.randn(6, 4, 5, generator=torch.Generator().manual_seed(seed))
    logits[seed % 6] = -9
    winners = logits.argmax(0).unique()
    plain = winners[F.interpolate(logits[None, winners], (height, width), mode="bilinear")[0].argmax(0)]
    assert np.array_equal(best_classes(logits, width, height), plain)


@given(sides, sides, sides, sides)
def test_labels_are_taken_at_the_centres_of_cells(height, width, rows, columns):
    places = np.arange(height * width).reshape(height, width)
    down, across = np.divmod(resample_labels(places, rows, columns), width)
    assert np.abs(down + 0.5 - (np.arange(rows)[:, None] + 0.5) * height / rows).max() <= 0.5 + 1e-9
    assert np.abs(across + 0.5 - (np.arange(columns) + 0.5) * width / columns).max() <= 0.5 + 1e-9


def test_a_patch_fills_its_own_cells_row_by_row():
    classifier = Classifier(1, 1)
    classifier.weight.data = torch.arange(1.0, CELLS**2 + 1).view(1, -1, 1)
    logits = classifier(torch.tensor([[[[0.0, 1.0]]]]))[0, 0]
    assert not logits[:, :CELLS].any()
    assert logits[:, CELLS:].flatten().tolist() == list(range(1, CELLS**2 + 1))
