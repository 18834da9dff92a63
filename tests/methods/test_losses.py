"""Worked numbers on one image of three pixels, with old channels 0, 1 and 2 and the new class 3."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from segreplay.datasets.steps import IGNORE, Example, StepData, pack_labels
from segreplay.training import losses, weak_losses
from segreplay.training.label_rules import (
    inpaint_background,
    inpaint_knowledge,
    large_enough,
    size_thresholds,
)
from segreplay.training.pamr import DILATIONS, dilations_for, pamr
from segreplay.training.rates import polynomial_rate


def image(*pixels):
    return torch.tensor(pixels, dtype=torch.float32).T[None, :, None, :]


def row(*labels):
    return torch.tensor([[labels]])


def close(value):
    return pytest.approx(value, abs=1e-5)


Z = image((2, 0, -1, 0.5), (0, 1.5, 0.5, -1), (-0.5, 0, 1, 2))
OLD = image((1.5, -0.5, -1), (-1, 2, 0), (1, 0, -0.5))
LOCATED = image((2, -1, -1, 0), (0, 1.5, -1, 0.5), (-1, 0, -0.5, 2.5))
FEATURES, OLD_FEATURES = image((1, 2), (0, -1), (0.5, 0.5)), image((0.5, 2), (1, -1), (0.5, -0.5))
LABELS = row(0, 0, 3)
STEP_TAGS, REPLAY_TAGS = torch.tensor([[1.0, 0, 0, 1]]), torch.tensor([[1.0, 1, 0, 0]])


def test_cross_entropy_is_a_mean_over_labelled_pixels():
    assert losses.cross_entropy(Z, LABELS) == close(0.939266)
    assert losses.cross_entropy(Z, row(0, IGNORE, 3)) == close(0.401562)


def test_binary_cross_entropy_sums_over_classes():
    assert losses.binary_cross_entropy(Z, LABELS) == close(2.798909)
    assert losses.binary_cross_entropy(Z, row(0, IGNORE, 3)) == close((2.107414 + 2.607414) / 2)


def test_the_distillation_terms_of_ilt():
    assert losses.output_kd(Z, OLD) == close(1.364546)
    assert losses.output_kd(Z, OLD, LABELS < 3) == close(0.729421)
    assert losses.renormalised_kd(Z, OLD) == close(0.319380)
    assert losses.feature_kd(FEATURES, OLD_FEATURES) == close(0.375)


def test_the_unbiased_terms_of_mib():
    assert losses.unbiased_cross_entropy(Z, LABELS, n_old=3) == close(0.227861)
    assert losses.unbiased_kd(Z, OLD) == close(0.254902)


def test_an_old_label_is_not_merged_with_the_background():
    labels = row(IGNORE, 1, 3)
    assert losses.unbiased_cross_entropy(Z, labels, 3) == close(losses.cross_entropy(Z, labels).item())


@pytest.mark.parametrize(
    "loss",
    [
        losses.cross_entropy,
        losses.binary_cross_entropy,
        lambda logits, labels: losses.unbiased_cross_entropy(logits, labels, 3),
        lambda logits, labels: losses.output_kd(logits, OLD, labels != IGNORE),
        lambda logits, labels: weak_losses.self_supervised_loss(logits, labels, STEP_TAGS),
    ],
)
def test_a_crop_of_void_teaches_nothing(loss):
    logits = Z.clone().requires_grad_()
    value = loss(logits, row(IGNORE, IGNORE, IGNORE))
    value.backward()
    assert value == 0
    assert not logits.grad.any()


def test_image_scores_and_the_prior():
    assert weak_losses.image_scores(LOCATED)[0].tolist() == close([0.468181, -0.123368, -2.646272, 0.834940])
    assert weak_losses.localisation_prior(LOCATED, OLD) == close(0.672414)


@pytest.mark.parametrize(
    ("tags", "cls", "new_target", "seg", "labels", "sss"),
    [
        (STEP_TAGS, 0.360398, [0.054796, 0.609940, 0.930267], 2.603403, [0, IGNORE, 3], 0.040133),
        (REPLAY_TAGS, 1.195338, [0, 0, 0], 3.029396, [0, 1, IGNORE], 0.080630),
    ],
)
def test_the_losses_of_wilson(tags, cls, new_target, seg, labels, sss):
    maps = LOCATED.softmax(1)
    assert weak_losses.classification_loss(LOCATED, tags, n_old=3) == close(cls)
    target, gate = weak_losses.segmentation_target(maps, tags, OLD, alpha=0.5)
    assert target[0, 0, 0].tolist() == close([0.817574, 0.066682, 0.012993])
    assert target[0, 1, 0].tolist() == close([0.377541, 0.880797, 0.5])
    assert target[0, 3, 0].tolist() == close(new_target)
    assert weak_losses.segmentation_loss(Z, target, gate) == close(seg)
    confident = weak_losses.confident_labels(maps, tags)
    assert confident.flatten().tolist() == labels
    assert weak_losses.self_supervised_loss(LOCATED, confident, tags) == close(sss)


def test_self_supervision_skips_an_image_where_a_tagged_class_got_no_pixel():
    tags = torch.tensor([[1.0, 1, 1, 0]])
    labels = weak_losses.confident_labels(LOCATED.softmax(1), tags)
    assert weak_losses.self_supervised_loss(LOCATED, labels, tags) == 0


def test_pamr_on_three_pixels():
    colours = image((0.2, 0.2, 0.2), (0.25, 0.2, 0.22), (0.9, 0.8, 0.7))
    maps = image((0.9,), (0.3,), (0.1,))
    assert pamr(colours, maps, (1,), rounds=1).flatten().tolist() == close([0.899999, 0.546679, 0.1])
    assert pamr(colours, maps).flatten().tolist() == close([0.834391, 0.832916, 0.1])


def test_pamr_keeps_its_published_dilations_at_the_published_sizes():
    assert dilations_for(32) == dilations_for(41) == (1, 2, 4, 8, 12)
    assert dilations_for(16) == (1, 1, 2, 4, 6)


def test_pamr_equals_its_formula_on_a_batch():
    def windows(values):
        unfolded = [F.unfold(F.pad(values, [d] * 4, "replicate"), 3, dilation=d) for d in DILATIONS]
        return torch.cat([part.unflatten(1, (-1, 9)) for part in unfolded], 2)

    torch.manual_seed(0)
    colours, maps = torch.rand(2, 3, 9, 14), torch.rand(2, 4, 9, 14)
    around = torch.arange(45) % 9 != 4
    gaps = (windows(colours)[:, :, around] - colours.flatten(2)[:, :, None]).abs()
    weights = (-gaps / (1e-8 + 0.1 * windows(colours).std(2, keepdim=True))).mean(1, keepdim=True).softmax(2)
    expected = maps
    for _ in range(10):
        expected = (windows(expected)[:, :, around] * weights).sum(2).view_as(maps)
    torch.testing.assert_close(pamr(colours, maps), expected)


def test_background_inpainting():
    labels = inpaint_background(LABELS, OLD.argmax(1))
    assert labels.flatten().tolist() == [0, 1, 3]
    assert losses.cross_entropy(Z, labels) == close(0.439266)


def test_knowledge_inpainting_never_grows_an_old_class():
    assert inpaint_knowledge(row(0, 0, 1, 0), row(3, 2, 3, 0), 3).flatten().tolist() == [3, 0, 1, 0]


def test_the_size_threshold_is_the_median_over_masks_that_hold_the_class():
    def mask(pixels):
        return (np.arange(100) < pixels).astype(np.int16).reshape(10, 10)

    examples = [Example("", None, 10, 10, (), pack_labels(mask(n))) for n in (0, 0, 5, 10, 30, 40, 60)]
    assert size_thresholds(StepData(0, (), 1, "masks", "overlapped", examples)) == {1: 0.3}
    assert large_enough(mask(30), 1, 0.3)
    assert not large_enough(mask(29), 1, 0.3)


def test_the_rate_drops_at_once_after_the_warm_up():
    rates = [polynomial_rate(1, k / 400, warm_up=50 / 400) for k in (49, 50, 200)]
    assert rates == close([1, 0.886762, 0.535887])
    assert polynomial_rate(5e-4, 1, final=5e-6) == 5e-6
