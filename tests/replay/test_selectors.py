"""Scores and thresholds of every selector, and the thesis's picking."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.replay.prototypes import class_prototypes
from segreplay.replay.selectors import paired_dots
from tests.replay.plain import PAIRS, PROTOTYPES, PlainSelector, assert_same, results_by_query, trial_table
from tests.replay.world import World, crawl_row, example, flat_world, random_world, replayed, step_of

FIRST = {"pick": "first"}
THESIS_BEST = {
    "image_image": 0.6,
    "image_text": 0.2,
    "text_image": 0.2,
    "text_text": 0.5,
    "prototype_image": 0,
    "prototype_text": 0,
    "pca_image": -1.5,
    "pca_text": -1,
}
CLASS = [(1, 0), (0.8, 0.6), (0.6, 0.8)]
CANDIDATES = [(0, 1), (0.6, 0.8), (0.8, 0.6)]


def assert_as_plain_loop(world, name, value, selector, per_class, seed):
    trials, replay = PlainSelector(world, name, value).select(results_by_query(world.crawl), per_class, seed)
    selection = world.select(name, selector=selector, method=FIRST, per_class=per_class, seed=seed)
    assert_same(selection, trial_table(trials), replay)
    assert 0 < sum(score >= threshold for *_, score, threshold in trials) < len(trials)


@pytest.mark.parametrize("name", THESIS_BEST)
@pytest.mark.parametrize("seed", range(3))
def test_a_selector_left_unset_is_the_plain_loop_at_the_best_value_of_the_thesis(name, seed):
    assert_as_plain_loop(random_world(seed), name, THESIS_BEST[name], {}, per_class=4 + 3 * seed, seed=seed)


@pytest.mark.parametrize("name", [*PAIRS, *PROTOTYPES])
def test_a_selector_follows_its_own_setting_and_not_the_other(world, name):
    settings = {"n": -0.5, "threshold": THESIS_BEST[name] + 0.03 if name in PAIRS else 0.99}
    assert_as_plain_loop(world, name, settings["threshold" if name in PAIRS else "n"], settings, 100, seed=7)


def test_the_worked_prototype():
    (vector,), (mean,), (std,) = class_prototypes(np.array(CLASS), [[0, 1, 2]])
    assert vector == pytest.approx([0.8, 0.466667], abs=1e-5)
    # The sample deviation would be 0.064916.
    assert (mean, std) == pytest.approx((0.926163, 0.053004), abs=1e-5)


@pytest.mark.parametrize(
    ("n", "verdicts"),
    [
        (-1, ["rejected", "kept", "not_first"]),  # the first that passes, and not the best
        (0, ["rejected", "rejected", "kept"]),
        (2, ["rejected", "rejected", "rejected"]),  # and no floor
    ],
)
def test_the_worked_selection(n, verdicts):
    table = flat_world([CLASS], [CANDIDATES]).select(selector={"n": n}, method=FIRST).candidates
    assert table["score"].to_pylist() == pytest.approx([0.503871, 0.921364, 0.993346], abs=1e-5)
    assert table["threshold"].to_pylist() == pytest.approx([0.926163 + n * 0.053004] * 3, abs=1e-5)
    assert table["verdict"].to_pylist() == verdicts


def test_unfiltered_as_published_takes_the_first_usable_result_and_gives_no_score():
    world = flat_world([CLASS], [CANDIDATES])
    world.rows[0]["status"] = "gone"
    table = world.select("unfiltered", method=FIRST).candidates
    assert table.select(["rank", "score", "threshold", "verdict"]).to_pylist() == [
        {"rank": 1, "score": None, "threshold": None, "verdict": "kept"},
        {"rank": 2, "score": None, "threshold": None, "verdict": "not_first"},
    ]


def test_a_class_name_gives_as_many_results_as_the_budget_holds_in_search_order(world):
    selection = world.select("unfiltered", step=1, method={**FIRST, "queries": "names"}, per_class=3)
    found = [row["sha256"] for row in world.rows if (row["query"], row["status"]) == ("class 1", "ok")]
    assert replayed(selection)[:3] == [(1, key) for key in found[:3]]
    assert Counter(selection.replay["query"].to_pylist()) == {"class 1": 3, "class 2": 3, "class 3": 3}


def test_a_method_brings_its_own_selector(world):
    assert world.select(method={"selector": "pca_text"}) == world.select("pca_text") != world.select()


@pytest.mark.parametrize(("name", "value"), [("prototype_image", "image"), ("pca_text", "text")])
def test_a_class_with_one_image_has_finite_statistics_and_still_gets_its_floor(name, value):
    world = flat_world([CLASS, [(0, 1)]], [[(1, 0)], [(0.1, 1), (0.2, 1), (0.3, 1)]])
    prototypes = world.memories[0].prototypes[value]
    assert (prototypes.mean[1], prototypes.std[1]) == pytest.approx((1, 0), abs=1e-6)
    selection = world.select(name, floor=1)
    assert np.isfinite(selection.candidates["score"].to_pylist()).all()
    assert selection.replay["class_id"].to_pylist().count(2) == 3


def test_a_caption_equal_to_all_of_its_class_passes_despite_rounding():
    caption = np.random.default_rng(0).normal(size=(50, 1, 2))
    world = flat_world([[*vector] * 3 for vector in caption], list(caption))
    assert set(world.select("prototype_text", method=FIRST).candidates["verdict"].to_pylist()) == {"kept"}


def wordnet_world(source, name, *captions):
    """One source image of class `name`, whose query finds a photo for each of `captions`."""
    step = step_of(0, 1, 2, [example("source", 1)], names=[name])
    texts = {step.examples[0].photo.sha256: source} | {caption: caption for caption in captions}
    vector = np.eye(512)[0]
    rows = [crawl_row(source, rank, caption) for rank, caption in enumerate(captions)]
    return World([step], texts, dict.fromkeys(texts, vector), dict.fromkeys(texts.values(), vector), rows)


def test_wordnet_compares_the_nouns_of_two_captions_and_keeps_the_first_match():
    world = wordnet_world("a dog on a sofa", "boat", "very blurry", "a red sofa", "a dog")
    table = world.select("wordnet", method=FIRST).candidates
    assert table["score"].to_pylist() == pytest.approx([0, 1, 1], abs=1e-6)
    assert table["verdict"].to_pylist() == ["rejected", "kept", "not_first"]


def test_wordnet_as_released_compares_the_class_name_and_keeps_two_matches():
    world = wordnet_world("very blurry", "diningtable", "tables", "a table", "a red table", "an old table")
    table = world.select("wordnet", selector={"wordnet": "code"}, method=FIRST).candidates
    assert table["verdict"].to_pylist() == ["rejected", "kept", "kept", "not_first"]


def test_wordnet_needs_more_than_its_threshold():
    world = wordnet_world("a dog", "dog", "very blurry")
    assert not replayed(world.select("wordnet", selector={"threshold": 0}, method=FIRST))


@pytest.mark.parametrize("step", [1, 3])
def test_adversarial_keeps_the_web_photos_that_look_like_the_dataset(step):
    world = random_world(0, images=60, web=600)
    web = sorted(world.web.images.keys.to_pylist())
    drawings, style = set(web[len(web) // 5 :]), np.random.default_rng(1).normal(size=512) / 512**0.5
    drawn = {key: (world.images[key] + style) / np.linalg.norm(world.images[key] + style) for key in drawings}
    world = replace(world, images=world.images | drawn)
    rows = world.select("adversarial", step=step).candidates.to_pylist()
    passed = {True: [], False: []}
    for row in rows:
        passed[row["sha256"] in drawings].append(row["score"] >= row["threshold"])
    assert np.mean(passed[False]) > 0.6
    assert np.mean(passed[True]) < 0.02


@given(st.integers(0, 2**32), st.integers(1, 300), st.integers(0, 400))
def test_paired_dots_are_dot_products_on_either_path(seed, size, pairs):
    rng = np.random.default_rng(seed)
    left, right = rng.standard_normal((2, size, 8), np.float32)
    rows, columns = rng.integers(size, size=(2, pairs))
    expected = [left[row] @ right[column] for row, column in zip(rows, columns, strict=True)]
    assert paired_dots(left, rows, right, columns) == pytest.approx(expected, abs=1e-5)
