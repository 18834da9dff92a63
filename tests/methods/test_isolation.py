"""Step k is given no image, and no cached feature, of an earlier step."""

import sys
from contextlib import contextmanager

import pytest

from tests.methods.course import learn, with_examples

_listeners = []
sys.addaudithook(lambda event, args: event == "open" and [seen.append(str(args[0])) for seen in _listeners])


@contextmanager
def opened_files():
    _listeners.append([])
    try:
        yield _listeners[-1]
    finally:
        _listeners.pop()


def touched(paths, photos):
    """The photos whose file, or whose array in the store, is among the paths."""
    text = "\n".join(paths)
    return {photo for photo in photos if str(photo.path) in text or photo.sha256 in text}


@pytest.mark.parametrize(
    ("model", "method"),
    [("frozen", name) for name in ("guided", "finetune", "ilt", "mib", "recall_plus", "thesis")]
    + [("deeplab", "thesis")],
)
def test_a_step_opens_only_its_own_photos_and_its_replay(request, model, method):
    course = request.getfixturevalue(model)
    lesson = course.lesson(method, "train.frozen.iterations=4")
    lesson = with_examples(lesson, lesson.step.examples[:4])
    data = course.data(course.settings(method))
    everything = {example.photo for step in (*data.steps, data.validation) for example in step.examples}
    with opened_files() as paths:
        learn(lesson)
    assert touched(paths, everything) == {example.photo for example in lesson.step.examples}
    assert not [path for path in paths if "SegmentationClass" in path]


@pytest.mark.parametrize("method", ["guided", "thesis"])
def test_a_checkpoint_holds_nothing_for_each_photo(frozen, method):
    lesson = frozen.lesson(method, "train.frozen.base_iterations=2", number=0)
    few, many = learn(with_examples(lesson, lesson.step.examples[:9])), learn(lesson)
    assert {name: array.shape for name, array in few.tensors.items()} == {
        name: array.shape for name, array in many.tensors.items()
    }
