"""A small run on the demo: three classes, then two, then one, with replay that shows what it should."""

from dataclasses import replace

import numpy as np

from segreplay.datasets.demo import CLASSES, web_pictures
from segreplay.datasets.prepare import prepare
from segreplay.evaluation.evaluate import evaluate
from segreplay.files import file_hash
from segreplay.images import Photo
from segreplay.params.overrides import load_params
from segreplay.params.settings import check_params
from segreplay.replay.replay_set import ReplayImage
from segreplay.training.lesson import Lesson
from segreplay.training.step import train_step

SCENARIO = (
    "scenario.base=3",
    "scenario.steps={step1: {after: step0, classes: 2}, step2: {after: step1, classes: 1}}",
)
FROZEN = (
    *("model.side=140", "model.train_side=140", "model.width=64", "train.guided.side=160"),
    *("train.frozen.base_iterations=150", "train.frozen.iterations=150", "train.frozen.batch=8"),
)
DEEPLAB = (
    *("model=${models.deeplabv3-r18}", "model.crop=33", "train.batch=4"),
    *("method.base_schedule.unit=iterations", "method.base_schedule.length=1"),
    *("method.schedule.unit=iterations", "method.schedule.length=2"),
)


class Course:
    def __init__(self, demo, store, model):
        self.demo, self.store, self.model = demo, store, model
        self._data, self._firsts = {}, {}

    def settings(self, method, *overrides):
        chosen = (f"dataset.root={self.demo / 'dataset'}", f"method=${{methods.{method}}}")
        short = ["method.options.helper_schedule.length=1"] * method.startswith("recall")
        return check_params(load_params([*chosen, *SCENARIO, *self.model, *short, *overrides]))

    def data(self, settings):
        key = (settings.method.supervision or "tags", settings.scenario.protocol)
        if key not in self._data:
            self._data[key] = prepare(settings.dataset, settings.scenario, key[0], self.store)
        return self._data[key]

    def replay(self, n_old):
        per_class = 2 if self.model is DEEPLAB else 12
        pictures = list(web_pictures(1))
        return [
            ReplayImage(Photo(path, file_hash(path)), class_id)
            for class_id, name in enumerate([*CLASSES][: n_old - 1], 1)
            for picture in [picture for picture in pictures if picture.things == (name,)][:per_class]
            for path in [self.demo / "web" / f"{picture.id}.jpg"]
        ]

    def lesson(self, method, *overrides, number=1, previous=None):
        """By default step 1, after the step 0 that methods of this family and loss share."""
        settings = self.settings(method, *overrides)
        step = self.data(settings).steps[number]
        replay = self.replay(step.n_old) if number and settings.replay_budget else []
        if number and previous is None:
            key = (settings.method.family, settings.method.base_loss)
            if key not in self._firsts:
                self._firsts[key] = learn(self.lesson(method, number=0))
            previous = self._firsts[key]
        model, train = settings.model, settings.train
        return Lesson(step, replay, previous, model, settings.method, train, settings.seed, self.store)

    def scores(self, checkpoint):
        """The mean IoU of step 0's classes, and that of the later ones."""
        confusion = evaluate(
            checkpoint, self.data(self.settings("finetune")).validation, self.store
        ).confusion
        iou = 100 * confusion.diagonal() / (confusion.sum(0) + confusion.sum(1) - confusion.diagonal())
        return iou[1:4].mean(), iou[4:].mean()


def learn(lesson):
    given = {name: getattr(lesson, name) for name in ("model", "method", "train", "seed", "store")}
    return train_step(lesson.step, lesson.replay, lesson.previous, **given)


def with_examples(lesson, examples):
    return replace(lesson, step=replace(lesson.step, examples=tuple(examples)))


def same(first, second):
    """Whether two dictionaries of arrays are equal to the bit."""
    return first.keys() == second.keys() and all(np.array_equal(first[key], second[key]) for key in first)
