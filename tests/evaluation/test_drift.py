from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.evaluation.drift import ASIDE, Drift, drift_of, set_aside
from segreplay.images import Photo
from segreplay.replay.replay_set import ReplayImage


def test_worked_example():
    pairs = [([1, 1, 1, 1, 0], [1, 1, 3, 0, 1]), ([1, 0, 0, 0, 0], [1, 3, 3, 0, 2])]
    cat, dog = drift_of((np.array(pair) for pair in pairs), ["background", "cat", "dog"], 4)
    # Of the cat's 5 pixels, 3 stay and 1 goes to the new class; it gains 1. So its IoU is 3 / 6.
    assert cat == Drift("cat", 2, pytest.approx(50), pytest.approx(20))
    assert dog == Drift("dog", 0, None, None)


@given(counts=st.lists(st.integers(0, 250), min_size=1, max_size=4), budget=st.integers(1, 200))
def test_photos_kept_aside_are_few_and_never_trained_on(counts, budget):
    selected = [
        ReplayImage(Photo(Path(), f"{k}-{n}"), k) for k, count in enumerate(counts) for n in range(count)
    ]
    replay, aside = set_aside(selected, budget)
    assert set(replay).isdisjoint(aside)
    trained, tested = (Counter(image.class_id for image in part) for part in (replay, aside))
    for k, count in enumerate(counts):
        assert (count > 1) <= tested[k] <= min(ASIDE, count / 2)
        assert trained[k] == min(budget, count - tested[k])
