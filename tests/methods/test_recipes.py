"""Each recipe's whole loss on the worked example of test_losses, and its published schedule."""

from dataclasses import replace

import pytest
import torch
from torch import nn

from segreplay.datasets.steps import IGNORE
from segreplay.training import wilson
from segreplay.training.feed import Batch, Item
from segreplay.training.lesson import Lesson
from segreplay.training.masks import split_background
from segreplay.training.recipe import Pass, Recipe
from segreplay.training.step import make_recipe
from segreplay.training.trainer import plan
from tests.methods.test_losses import FEATURES, LABELS, LOCATED, OLD, OLD_FEATURES, Z, close, row


class Fixed(nn.Module):
    """Gives the example's numbers, as a network or as a localiser."""

    def __init__(self, logits, features=None):
        super().__init__()
        self.head = self.forward = lambda _: logits
        self.encoder, self.channels = lambda _: features, 2


def worked_pass(labels=LABELS, tags=(3,), replayed=False, done=0.5):
    batch = Batch(torch.zeros(1), labels, torch.zeros(1, 3, 1, 3))
    return Pass(Fixed(Z, FEATURES), batch, [Item(None, None, tags)], torch.tensor([replayed]), done)


@pytest.fixture
def worked_recipe(frozen, monkeypatch):
    def make(method, *overrides):
        lesson = frozen.lesson(method, *overrides)
        step = replace(lesson.step, classes=lesson.step.classes[:4], n_old=3)
        monkeypatch.setattr(Lesson, "old_network", lambda _: Fixed(OLD, OLD_FEATURES))
        monkeypatch.setattr(wilson, "localiser", lambda *_: Fixed(LOCATED))
        monkeypatch.setattr(wilson, "pamr", lambda colours, maps, *_: maps)
        return make_recipe(replace(lesson, step=step))

    return make


@pytest.mark.parametrize(
    ("method", "options", "total"),
    [
        ("finetune", [], 0.939266),
        ("ilt", [], 0.939266 + 0.729421),
        ("ilt", ["output_kd=0", "feature_kd=50"], 0.939266 + 50 * 0.375),
        ("ilt", ["output_kd=0", "renormalised_kd=100", "feature_kd=100"], 0.939266 + 31.9380 + 37.5),
        ("mib", [], 2.776884),
    ],
)
def test_the_totals_with_masks(worked_recipe, method, options, total):
    recipe = worked_recipe(method, *(f"method.options.{option}" for option in options))
    assert recipe.loss(worked_pass()) == pytest.approx(total, rel=5e-6)


@pytest.mark.parametrize(
    ("image", "in_warm_up", "afterwards"),
    [
        ({"labels": row(IGNORE, IGNORE, IGNORE)}, 1.407812, 4.051349),
        ({"labels": row(0, 1, 0), "tags": (), "replayed": True}, 2.242752, 5.352779),
    ],
)
def test_the_totals_of_wilson(worked_recipe, image, in_warm_up, afterwards):
    recipe = worked_recipe("wilson")
    assert recipe.loss(worked_pass(**image, done=4 / 40)) == close(in_warm_up)
    assert recipe.loss(worked_pass(**image, done=5 / 40)) == close(afterwards)


def test_the_start_of_mib():
    network = nn.Module()
    network.classifier = nn.Linear(1, 4)
    with torch.no_grad():
        network.classifier.weight[:3, 0] = torch.tensor([1.0, -1, -2])
        network.classifier.bias[:3] = torch.tensor([0.5, 0.5, 1])
    split_background(network, n_old=3)
    assert network.classifier(torch.ones(1)).softmax(0).tolist() == close(
        [0.410705, 0.111166, 0.067425, 0.410705]
    )


def test_recall_inpaints_the_step_and_recall_plus_the_replay_late(frozen):
    """Each rule must give the loss of the labels that it should make."""
    lesson = frozen.lesson("recall_plus", "train.frozen.iterations=1")
    recipe = make_recipe(lesson)
    inputs = torch.randn(
        1, recipe.network.encoder.in_features, 6, 6, generator=torch.Generator().manual_seed(0)
    )
    with torch.no_grad():
        recipe.network.classifier.bias[4] = 1000  # it now sees class 4 everywhere

    def loss(label, replayed, done):
        batch = Batch(10 * inputs, label.expand(1, 6, 6), inputs)
        return recipe.loss(Pass(recipe.network, batch, [], torch.tensor([replayed]), done)).item()

    background, new = torch.tensor(0), torch.tensor(4)
    previous = Pass(
        lesson.old_network(), Batch(10 * inputs, torch.zeros(1, 6, 6), inputs), [], None, 0
    ).prediction
    assert previous.any()
    assert loss(background, False, 0.9) == loss(previous, True, 0) != loss(background, True, 0)
    assert loss(background, True, 0.59) > 500
    assert loss(background, True, 0.6) == loss(new, True, 0) == 0


@pytest.mark.parametrize(
    ("method", "number", "batch", "iterations", "rates"),
    [
        ("mib", 0, 24, 30 * 10, (0.01, 0.01)),
        ("mib", 1, 24, 30 * 10, (0.001, 0.001)),
        ("wilson", 1, 24, 40 * 10, (0.001, 0.01)),
        ("ilt", 0, 4, 20_000, (1e-4, 1e-4)),
        ("ilt", 1, 4, 2 * 1000, (5e-5, 5e-5)),
        ("recall", 0, 4, 3 * 1500, (5e-4, 5e-4)),
    ],
)
def test_the_published_schedules(deeplab, method, number, batch, iterations, rates):
    lesson = deeplab.lesson(method, f"method=${{methods.{method}}}", "train.batch=null", number=number)
    course = plan(Recipe(network=None, step_items=[None] * 240), lesson)
    assert (course.order.batch, course.iterations, course.rates) == (batch, iterations, rates)
