from collections import Counter

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from segreplay.training.feed import Order, packed

SIZES = st.integers(1, 40)


def drawn(order, iterations):
    return np.stack([order.draw(iteration).indices for iteration in range(iterations)])


@given(SIZES, SIZES, st.integers(1, 12), st.booleans())
def test_batches_are_full_and_each_set_is_used_evenly(n_step, n_replay, batch, alternate):
    indices = drawn(Order(n_step, n_replay, batch, (0, 1), alternate=alternate), 20)
    assert indices.shape == (20, batch)
    assert np.mean(indices >= n_step) == 0.5
    counts = Counter(indices.flatten().tolist())
    for members in (range(n_step), range(n_step, n_step + n_replay)):
        assert np.ptp([counts[index] for index in members]) <= 1


def test_lfw_mixes_each_batch_and_recall_alternates():
    assert (drawn(Order(50, 30, 24, (0, 1)), 4) >= 50).sum(1).tolist() == [12] * 4
    assert (drawn(Order(50, 30, 4, (0, 1), alternate=True), 4) >= 50).sum(1).tolist() == [0, 4, 0, 4]


def test_an_epoch_with_replay_is_twice_the_larger_set():
    assert [Order(240, n_replay, 24, (0, 1)).epoch for n_replay in (0, 100, 480)] == [10, 20, 40]
    assert Order(1, 0, 24, (0, 1)).epoch == 1


def test_each_epoch_and_each_seed_has_its_own_order():
    first, second = drawn(Order(16, 0, 16, (0, 1)), 2)
    assert sorted(first) == sorted(second) == list(range(16))
    assert first.tolist() != second.tolist()
    assert first.tolist() != Order(16, 0, 16, (1, 1)).draw(0).indices.tolist()


@given(SIZES, SIZES, st.integers(0, 99))
def test_packed_labels_come_back(height, width, seed):
    labels = np.random.default_rng(seed).integers(-1, 400, (height, width))
    assert np.array_equal(packed(labels)(), labels)
