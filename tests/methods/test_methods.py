"""Every method, trained for real on the demo."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from segreplay.datasets.steps import IGNORE, pack_labels
from segreplay.errors import DatasetError, ModelError
from segreplay.models.checkpoint import load_checkpoint, save_checkpoint
from segreplay.training.step import make_recipe
from tests.methods.course import learn, same, with_examples

BRIEF = "train.frozen.iterations=3"


@cache
def trained(course, method):
    return learn(course.lesson(method))


@pytest.mark.parametrize("method", ["ilt", "mib", "recall", "recall_plus", "wilson", "thesis"])
def test_a_method_learns_the_new_classes_and_forgets_less_than_fine_tuning(frozen, method):
    old, new = frozen.scores(trained(frozen, method))
    assert old > frozen.scores(trained(frozen, "finetune"))[0] + 10
    assert new > 30


def test_replay_keeps_more_than_distillation_alone(frozen):
    assert frozen.scores(trained(frozen, "recall"))[0] > frozen.scores(trained(frozen, "ilt"))[0]
    assert frozen.scores(trained(frozen, "thesis"))[0] > frozen.scores(trained(frozen, "wilson"))[0]


@pytest.mark.parametrize("method", ["finetune", "ilt", "mib", "recall_plus", "thesis"])
def test_a_method_trains_deeplab(deeplab, method):
    lesson = deeplab.lesson(method)
    after = learn(lesson)
    assert all(np.isfinite(array).all() for array in after.tensors.values())
    assert len(after.tensors["network.classifier.bias"]) == 6
    frozen_encoder = same(after.part("network.encoder"), lesson.previous.part("network.encoder"))
    assert frozen_encoder == (method == "recall_plus")


def test_a_frozen_encoder_keeps_its_batch_statistics(deeplab):
    lesson = deeplab.lesson("ilt", "method.family=a", "method.options.freeze_encoder=true")
    lesson = replace(lesson, previous=deeplab.lesson("mib").previous)
    after = learn(lesson)
    assert same(after.part("network.encoder"), lesson.previous.part("network.encoder"))
    assert not same(after.part("network.decoder"), lesson.previous.part("network.decoder"))


def test_methods_share_their_first_step(frozen):
    short = "train.frozen.base_iterations=3"
    guided, mib = (learn(frozen.lesson(name, short, number=0)) for name in ("guided", "mib"))
    assert same(guided.tensors, mib.tensors)
    assert guided.settings == mib.settings
    assert not same(mib.tensors, learn(frozen.lesson("mib", short, "seed=1", number=0)).tensors)


def test_recall_labels_each_class_with_the_helper_of_its_step(frozen, tmp_path):
    save_checkpoint(tmp_path / "step1", trained(frozen, "recall"))
    previous = load_checkpoint(tmp_path / "step1")
    recipe = make_recipe(frozen.lesson("recall", BRIEF, number=2, previous=previous))
    for helper_classes in ({1, 2, 3}, {4, 5}):
        maps = [item.labels() for item in recipe.replay_items if item.tags[0] in helper_classes]
        assert {int(label) for labels in maps for label in np.unique(labels)} == {0, *helper_classes}
    outputs = {name: len(array) for name, array in recipe.kept.items() if name.endswith("classifier.bias")}
    assert outputs == {f"recall.{first}.classifier.bias": n for first, n in ((1, 4), (4, 3), (6, 2))}


def test_recall_plus_drops_replay_images_whose_object_is_small(frozen):
    lesson = frozen.lesson("recall_plus", BRIEF)
    sizes, kept = lesson.previous.settings["sizes"], make_recipe(lesson).replay_items
    assert 0 < len(kept) < len(make_recipe(frozen.lesson("recall", BRIEF)).replay_items)
    assert all(np.mean(item.labels() == item.tags[0]) >= sizes[str(item.tags[0])] for item in kept)


def test_a_photo_of_the_step_is_not_replayed_too(frozen):
    lesson = frozen.lesson("thesis", BRIEF)
    twice = lesson.replay[0]._replace(photo=lesson.step.examples[0].photo)
    assert same(learn(replace(lesson, replay=[*lesson.replay, twice])).tensors, learn(lesson).tensors)


@pytest.mark.parametrize(("method", "kept"), [("mib", False), ("ilt", True)])
def test_only_family_a_learns_void_as_background(deeplab, method, kept):
    recipe = make_recipe(all_void(deeplab.lesson(method)))
    assert np.all(recipe.step_items[0].labels() == (IGNORE if kept else 0))


def all_void(lesson):
    example = lesson.step.examples[0]
    mask = pack_labels(np.full((example.height, example.width), IGNORE))
    return with_examples(lesson, [replace(example, mask=mask)])


@pytest.mark.parametrize("method", ["finetune", "ilt", "mib", "recall_plus"])
def test_a_step_of_one_void_photo_stays_finite(frozen, method):
    after = learn(all_void(frozen.lesson(method, BRIEF)))
    assert all(np.isfinite(array).all() for array in after.tensors.values())


@pytest.mark.parametrize("method", ["ilt", "mib", "wilson"])
def test_a_batch_of_one_void_crop_stays_finite(deeplab, method):
    masked = ["scenario.protocol=sequential_masked"] * (method != "wilson")  # which keeps void as it is
    lesson = all_void(deeplab.lesson(method, "train.batch=1", *masked))
    assert all(np.isfinite(array).all() for array in learn(lesson).tensors.values())


def test_a_lone_class_without_replay_gets_a_note(frozen, capsys):
    learn(frozen.lesson("wilson", BRIEF, number=2, previous=trained(frozen, "wilson")))
    assert "no negatives" in capsys.readouterr().err


def test_divergence_is_an_error_and_not_a_checkpoint(frozen):
    with pytest.raises(ModelError, match=r"diverged.*train\.frozen\.rate"):
        learn(frozen.lesson("finetune", "train.frozen.rate=1e30", "train.frozen.iterations=10"))


def test_parts_that_do_not_fit_are_refused(frozen):
    mib, wilson = frozen.lesson("mib"), frozen.lesson("wilson")
    with pytest.raises(ModelError, match="sigmoid"):
        learn(replace(wilson, previous=mib.previous))
    with pytest.raises(DatasetError, match="mib learns from masks, but step 1 has only tags"):
        learn(replace(mib, step=wilson.step))
    with pytest.raises(ModelError, match="knows background, apple, car, bird, but step 2 starts from"):
        learn(frozen.lesson("mib", number=2))
    with pytest.raises(ModelError, match="one model for all steps"):
        learn(frozen.lesson("mib", "model.width=32"))
    with pytest.raises(DatasetError, match="no training photo"):
        learn(with_examples(mib, []))
