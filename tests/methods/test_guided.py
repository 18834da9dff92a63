"""The default method: its losses beside plain loops, its label maps beside the true masks, and its result."""

import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from segreplay.datasets.classes import ClassInfo
from segreplay.datasets.steps import IGNORE
from segreplay.models.clip import Clip
from segreplay.models.pixels import resample_labels
from segreplay.training import losses
from segreplay.training.feed import Batch
from segreplay.training.guided import leniencies
from segreplay.training.locating import RIDGE, Evidence, label_map, located_labels
from segreplay.training.recipe import Pass
from segreplay.training.step import make_recipe
from segreplay.training.words import Words
from tests.methods.course import learn, with_examples

seeds = st.integers(0, 1000)


def words_of(lesson):
    return Words(lesson.step.classes, Clip(lesson.store))


def random_batch(seed):
    random = torch.Generator().manual_seed(seed)
    logits, old_logits = (3 * torch.randn(2, classes, 1, 4, generator=random) for classes in (5, 3))
    return logits, old_logits, torch.randint(IGNORE, 5, (2, 1, 4), generator=random)


@given(seeds)
def test_the_loss_is_that_of_a_plain_loop(seed):
    logits, old_logits, labels = random_batch(seed)
    leniency, terms = [[0.0, 0.0, 0.0], [0.7, 0.2, 1.0]], []
    for photo, cell in product(range(2), range(4)):
        now, old = (maps[photo, :, 0, cell].softmax(0).tolist() for maps in (logits, old_logits))
        if (label := labels[photo, 0, cell]) == 0:
            excused = [part * sum(now[3:]) for part in leniency[photo]]
            terms.append(-sum(old[c] * math.log(now[c] + old[c] * excused[c]) for c in range(3)))
        elif label != IGNORE:
            terms.append(-math.log(now[label]))
    loss = losses.guided(logits, old_logits, labels, labels == 0, torch.tensor(leniency))
    assert loss == pytest.approx(np.mean(terms), rel=1e-4)


@given(seeds)
def test_the_soft_iou_is_that_of_a_plain_loop(seed):
    logits, _, labels = random_batch(seed)
    ious = []
    for class_id in set(labels.flatten().tolist()) - {IGNORE}:
        chance, true = logits.softmax(1)[:, class_id][labels != IGNORE], labels[labels != IGNORE] == class_id
        ious.append(chance[true].sum() / (true.sum() + chance[~true].sum()))
    assert losses.jaccard(logits, labels) == pytest.approx(1 - np.mean(ious), rel=1e-4)


def test_running_sums_give_the_ridge_regression():
    random = torch.Generator().manual_seed(0)
    photos = 2 + torch.randn(3, 5, 6, 384, generator=random)
    guesses, evidence = torch.rand(3, 5, 6, generator=random) > 0.7, Evidence()
    for features, guess in zip(photos, guesses, strict=True):
        evidence.add(features, guess)
    x, y = photos.reshape(90, -1) - photos.mean((0, 1, 2)), guesses.flatten()
    gram = x.T @ x
    plain = x @ torch.linalg.solve(gram + RIDGE * gram.diagonal().mean() * torch.eye(384), x.T @ y.float())
    plain /= plain[y].mean()
    assert torch.allclose(evidence.probe()(photos).flatten(), plain / plain.max(), atol=1e-3)


def test_a_patch_goes_to_its_best_class_unless_in_doubt():
    scores = {4: torch.tensor([[0.9, 0.7, 0.5, 0.1]]), 6: torch.tensor([[0.8, 1.0, 0.2, -0.3]])}
    assert label_map(scores, (0.4, 0.6)).tolist() == [[4, 6, IGNORE, 0]]


def test_a_class_does_not_compete_with_its_own_name_as_background(warm_store):
    tree, apple = (
        Words([ClassInfo("background"), ClassInfo(name)], Clip(warm_store)) for name in ("Tree", "apple")
    )
    assert tree.counts[0] == apple.counts[0] - 1


def test_tags_become_maps_close_to_the_true_masks(frozen):
    lesson = frozen.lesson("guided", "model.train_side=336", "train.guided.side=448")
    masked = frozen.lesson("finetune").step
    maps = dict(
        zip((one.id for one in lesson.step.examples), located_labels(lesson, words_of(lesson)), strict=True)
    )
    found = [maps[one.id]() for one in masked.examples]
    true = [
        resample_labels(masked.labels(one), *own.shape)
        for one, own in zip(masked.examples, found, strict=True)
    ]
    found, true = (np.concatenate([one.ravel() for one in maps]) for maps in (found, true))
    for class_id in (4, 5):
        both, either = (join(found == class_id, true == class_id).sum() for join in (np.minimum, np.maximum))
        assert both / either > 0.5


def test_a_replay_photo_that_shows_a_new_class_may_become_it(frozen):
    lesson = frozen.lesson("guided")
    apple, pear = (next(one for one in frozen.replay(5) if one.class_id == n) for n in (1, 4))
    found = leniencies(replace(lesson, replay=[apple, pear._replace(class_id=2)]), words_of(lesson))
    assert found[apple.photo].tolist() == pytest.approx([0.7, 0, 0, 0])
    assert found[pear.photo].tolist() == [1, 1, 1, 1]


def test_it_learns_from_tags_and_replay_keeps_the_old_classes(frozen):
    lesson = frozen.lesson("guided")
    old, new = frozen.scores(learn(lesson))
    assert old > frozen.scores(learn(replace(lesson, replay=[])))[0] + 5
    assert new > 50


def test_one_photo_is_enough_to_learn_from(frozen):
    lesson = frozen.lesson("guided", "train.frozen.iterations=3")
    after = learn(with_examples(lesson, lesson.step.examples[:1]))
    assert all(np.isfinite(array).all() for array in after.tensors.values())


def test_it_trains_deeplab(deeplab):
    lesson = deeplab.lesson("guided", "train.guided.side=160")
    after = learn(with_examples(lesson, lesson.step.examples[:4]))
    assert len(after.tensors["network.classifier.bias"]) == 6
    assert all(np.isfinite(array).all() for array in after.tensors.values())


@pytest.mark.parametrize(
    ("protocol", "label", "distils"),
    [
        ("overlapped", 0, True),
        ("overlapped", IGNORE, False),
        ("sequential", 0, False),
        ("sequential_masked", IGNORE, True),
    ],
)
def test_the_previous_model_speaks_only_where_the_masks_are_silent(frozen, protocol, label, distils):
    lesson = frozen.lesson("guided")
    masked = replace(frozen.lesson("finetune").step, protocol=protocol)
    recipe = make_recipe(replace(lesson, step=masked))
    inputs = torch.randn(1, 768, 3, 3, generator=torch.Generator().manual_seed(0))
    now = Pass(
        recipe.network,
        Batch(inputs, torch.full((1, 3, 3), label), inputs),
        recipe.step_items[:1],
        torch.tensor([False]),
        0,
    )
    labelled_only = losses.cross_entropy(now.logits, now.batch.labels).item()
    assert (recipe.loss(now).item() != pytest.approx(labelled_only, rel=1e-4)) == distils
