import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix as sklearn_confusion

from segreplay.datasets.steps import IGNORE
from segreplay.evaluation.confusion import class_iou, confusion_matrix, mean_ious
from segreplay.evaluation.scores import Sample, Scores, read_scores, write_scores


def test_worked_example():
    truth, predicted = np.array([[0, 0, 0, 1, 1, 2, 2, IGNORE]]), np.array([[0, 0, 1, 1, 1, 2, 0, 2]])
    # Class 0: 2 / (2 + 1 + 1). Class 1: 2 / 3. Class 2: 1 / 2, which counting the void pixel makes 1 / 3.
    iou = class_iou(confusion_matrix([(truth, predicted)], 3))
    assert iou == pytest.approx([50, 66.6667, 50], abs=1e-3)
    assert mean_ious(iou, n_base=2) == pytest.approx({"all": 55.5556, "old": 66.6667, "new": 50}, abs=1e-3)


def test_pixels_of_classes_not_yet_learned_count_against_no_class():
    counts = confusion_matrix([(np.array([[0, 1, 2, 2]]), np.array([[0, 1, 1, 0]]))], 2)
    assert class_iou(counts) == [100, 100]


def test_an_absent_class_is_in_no_mean_even_when_predicted():
    iou = class_iou(confusion_matrix([(np.array([[0, 0, 1]]), np.array([[0, 2, 1]]))], 3))
    assert iou == [50, 100, None]
    assert mean_ious(iou, n_base=2) == {"all": 75, "old": 100, "new": None}


@given(n=st.sampled_from([2, 21, 256, 300]), height=st.integers(1, 9), seed=st.integers(0, 1000))
def test_agrees_with_scikit_learn(n, height, seed):
    rng = np.random.default_rng(seed)
    truth = rng.integers(IGNORE, n + 2, (3, height, 8), np.int16).repeat(3, axis=2)
    predicted = rng.integers(0, n, (3, height, 12), np.min_scalar_type(n - 1)).repeat(2, axis=2)
    truth[0, 0, 0] = 0
    expected = sklearn_confusion(truth.ravel(), predicted.ravel(), labels=range(n))
    np.testing.assert_array_equal(confusion_matrix(zip(truth, predicted, strict=True), n), expected)


def test_a_transposed_prediction_is_not_scored():
    with pytest.raises(ValueError, match="shape"):
        confusion_matrix([(np.zeros((2, 3), int), np.zeros((3, 2), int))], 2)


def test_scores_of_many_classes_survive_their_file(tmp_path):
    confusion = np.zeros((300, 300), np.int64)
    confusion[299, 3], confusion[0, 0] = 7, 2**33
    scores = Scores(tuple(f"é{k}" for k in range(300)), confusion, 5, (Sample("a", "b", "c", "d"),))
    write_scores(tmp_path / "scores.json", scores)
    read = read_scores(tmp_path / "scores.json")
    np.testing.assert_array_equal(read.confusion, confusion)
    assert (read.classes, read.images, read.samples) == (scores.classes, 5, scores.samples)
