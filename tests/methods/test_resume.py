from dataclasses import replace

import pytest

from segreplay.training import resume, trainer
from tests.methods.course import learn, same, with_examples


class Killed(BaseException):
    pass


class Iterations:
    """Counts the trainer's iterations, and ends it in the middle of the one after `limit`."""

    def __init__(self, monkeypatch):
        self.count, self.limit = 0, None
        monkeypatch.setattr(resume, "LEAST_SECONDS", 0)
        monkeypatch.setattr(trainer, "sum_gradients", self)

    def __call__(self, parameters):
        if self.count == self.limit:
            raise Killed
        self.count += 1

    def run(self, lesson, limit=None):
        self.count, self.limit = 0, limit
        return learn(lesson)


def small(course, method, *overrides):
    """Ten iterations, since the step adds two classes, in epochs of two."""
    lesson = course.lesson(method, "train.frozen.batch=4", "train.frozen.iterations=7", *overrides)
    return with_examples(replace(lesson, replay=lesson.replay[::7][:4]), lesson.step.examples[:4])


@pytest.mark.parametrize(
    ("model", "method", "killed_after", "saved"),
    [
        ("frozen", "thesis", 7, 6),
        ("frozen", "recall_plus", 19, 18),  # 10 for the helper, then past the start of knowledge inpainting
        ("deeplab", "thesis", 3, 2),
    ],
)
def test_a_killed_step_resumes_at_its_last_epoch(request, monkeypatch, model, method, killed_after, saved):
    lesson = small(request.getfixturevalue(model), method, "method.schedule.length=4")
    iterations = Iterations(monkeypatch)
    undisturbed, total = iterations.run(lesson), iterations.count
    with pytest.raises(Killed):
        iterations.run(lesson, killed_after)
    assert same(iterations.run(lesson).tensors, undisturbed.tensors)
    assert iterations.count == total - saved
    assert not list((lesson.store.root / "files" / resume.SPACE).glob(f"*/{lesson.key}*"))


def test_a_state_is_not_used_for_other_settings_or_photos(frozen, monkeypatch):
    lesson = small(frozen, "mib")
    others = [
        small(frozen, "mib", "train.frozen.rate=0.001"),
        with_examples(lesson, lesson.step.examples[1:]),
    ]
    iterations = Iterations(monkeypatch)
    with pytest.raises(Killed):
        iterations.run(lesson, 5)
    for other in others:
        iterations.run(other)
        assert iterations.count == 10
    resume.forget(lesson)
