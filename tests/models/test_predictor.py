import numpy as np
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from segreplay.models.edges import CELLS, follow_edges
from segreplay.models.pixels import resample_labels
from segreplay.models.predictor import best_classes

sides = st.integers(1, 40)


@given(st.integers(0, 1000), sides, sides)
def test_best_classes_is_the_argmax_of_the_upsampled_winners(seed, width, height):
    logits = torch.randn(6, 4, 5, generator=torch.Generator().manual_seed(seed))
    logits[seed % 6] = -9
    winners = logits.argmax(0).unique()
    plain = winners[F.interpolate(logits[None, winners], (height, width), mode="bilinear")[0].argmax(0)]
    assert np.array_equal(best_classes(winners.tolist(), logits[winners], width, height), plain)


@given(sides, sides, sides, sides)
def test_labels_are_taken_at_the_centres_of_cells(height, width, rows, columns):
    places = np.arange(height * width).reshape(height, width)
    down, across = np.divmod(resample_labels(places, rows, columns), width)
    assert np.abs(down + 0.5 - (np.arange(rows)[:, None] + 0.5) * height / rows).max() <= 0.5 + 1e-9
    assert np.abs(across + 0.5 - (np.arange(columns) + 0.5) * width / columns).max() <= 0.5 + 1e-9


@given(st.integers(-2, 2), st.booleans())
def test_an_edge_moves_to_where_the_colour_changes(shift, turned):
    logits = torch.zeros(1, 2, 4, 4)
    logits[:, 0, :, :2] = logits[:, 1, :, 2:] = 2
    colours = torch.zeros(1, 3, 4 * CELLS, 4 * CELLS)
    colours[..., 2 * CELLS + shift :] = 1
    if turned:
        logits, colours = logits.mT, colours.mT
    assert torch.equal(follow_edges(logits, colours).argmax(1), colours[:, 0].long())


@given(st.integers(0, 1000), st.integers(1, 4), st.integers(1, 4))
def test_following_edges_keeps_probabilities(seed, rows, columns):
    random = torch.Generator().manual_seed(seed)
    logits = 30 * torch.randn(1, 3, rows, columns, generator=random)
    colours = torch.rand(1, 3, rows * CELLS, columns * CELLS, generator=random)
    assert (follow_edges(logits, colours).exp().sum(1) - 1).abs().max() < 1e-4
