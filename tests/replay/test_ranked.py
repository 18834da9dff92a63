"""Threshold, rank, budget and floor; and what selection may know and load."""

import math
import subprocess
import sys
from collections import Counter
from dataclasses import replace
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from segreplay.params.selector import SelectorName
from segreplay.replay.memory import write_memory
from segreplay.replay.pca import write_pca
from segreplay.replay.replay_set import SELECTION
from segreplay.replay.vectors import write_vectors
from segreplay.tables import write_table
from tests.conftest import ROOT
from tests.replay.world import flat_world, random_world, replayed

REPLAYED = ("kept", "topped_up")
SELECTORS = get_args(SelectorName)
# Its prototype is (1, 0), and its threshold at n = 0 is 0.8.
CLASS = [(0.8, 0.6), (0.8, -0.6)]
RESULTS = [(3, 4), (5, 2), (0, 1), (9, 1), (1, 1), (5, 3)]  # cosines 0.6, 0.93, 0, 0.99, 0.71 and 0.86


def plain_ranking(rows, per_class, floor):
    """The (class, photo, verdict) of each photo's best row, by class and from the best down."""
    best = {}
    for row in sorted(rows, key=lambda row: (row["score"] >= row["threshold"], row["score"]), reverse=True):
        best.setdefault(row["sha256"], row)
    judged = []
    for class_id in sorted({row["class_id"] for row in rows}):
        own = [row for row in best.values() if row["class_id"] == class_id]
        for place, row in enumerate(own):
            if row["score"] >= row["threshold"]:
                verdict = "kept" if place < per_class else "over_budget"
            else:
                verdict = "topped_up" if place < math.ceil(floor * min(per_class, len(own))) else "rejected"
            judged.append((class_id, row["sha256"], verdict))
    return judged


@given(
    st.sampled_from(["prototype_image", "pca_image"]),
    st.floats(-3, 2),
    st.integers(1, 25),
    st.floats(0, 1),
    st.integers(1, 3),
)
def test_ranked_picking_is_the_plain_loop(world, name, n, per_class, floor, step):
    selection = world.select(name, selector={"n": n}, per_class=per_class, floor=floor, step=step)
    rows = selection.candidates.to_pylist()
    judged = plain_ranking(rows, per_class, floor)
    spoken = [
        (row["class_id"], row["sha256"], row["verdict"]) for row in rows if row["verdict"] != "duplicate"
    ]
    assert sorted(spoken) == sorted(judged)
    assert replayed(selection) == [
        (class_id, key) for class_id, key, verdict in judged if verdict in REPLAYED
    ]


@pytest.mark.parametrize(
    ("per_class", "floor", "verdicts"),
    [
        (2, 1, "rejected kept rejected kept rejected over_budget"),
        (8, 0, "rejected kept rejected kept rejected kept"),
        (4, 1, "rejected kept rejected kept topped_up kept"),
        (100, 0.8, "topped_up kept rejected kept topped_up kept"),  # 0.8 of its 6 photos, not of the budget
    ],
)
def test_the_budget_takes_the_best_and_the_floor_the_best_rejects(per_class, floor, verdicts):
    selection = flat_world([CLASS], [RESULTS]).select(per_class=per_class, floor=floor)
    assert selection.candidates["verdict"].to_pylist() == verdicts.split()


def test_a_photo_goes_to_the_class_it_fits_best_among_those_that_accept_it():
    other, strict = [(0.6, 0.8), (-0.6, 0.8)], [(1, 1), (1, 1.01)]
    world = flat_world([[(1, 2), (1, -2)], other, strict], [[(1, 2)], [(1, 2)], [(1, 2)]])
    selection = world.select(floor=0, selector={"n": -1})
    assert selection.candidates["score"].to_pylist() == pytest.approx([0.447, 0.894, 0.949], abs=1e-3)
    assert selection.candidates["verdict"].to_pylist() == ["duplicate", "kept", "duplicate"]


def test_unfiltered_keeps_the_order_of_the_search():
    selection = flat_world([CLASS], [RESULTS]).select("unfiltered", per_class=3)
    assert replayed(selection) == [(1, str(vector)) for vector in RESULTS[:3]]


def test_n_matters_at_the_default_budget_and_floor():
    world = random_world(1, images=60, results=20, web=900)
    sizes = [len(world.select(selector={"n": n}).replay) for n in (-2, -1, 0)]
    assert sizes[0] > sizes[1] > sizes[2]


@pytest.mark.parametrize("pick", ["ranked", "first"])
@pytest.mark.parametrize("name", SELECTORS)
def test_each_selector_replays_usable_photos_once_within_the_budget_and_repeatably(world, name, pick):
    selection = world.select(name, method={"pick": pick}, per_class=5)
    classes, photos = zip(*replayed(selection), strict=True)
    usable = {(row["query"], row["sha256"]) for row in world.rows if row["status"] == "ok"}
    assert selection.candidates.schema == selection.replay.schema == SELECTION
    assert {(row["query"], row["sha256"]) for row in selection.candidates.to_pylist()} <= usable
    assert len(set(photos)) == len(photos)
    assert max(Counter(classes).values()) == 5
    assert sum(verdict in REPLAYED for verdict in selection.candidates["verdict"].to_pylist()) == len(photos)
    assert selection == world.select(name, method={"pick": pick}, per_class=5)


@pytest.mark.parametrize("name", SELECTORS)
def test_selection_is_the_same_had_the_later_steps_never_been_crawled_or_remembered(world, name):
    asked = {world.captions[example.photo.sha256] for example in world.steps[0].examples}
    alone = replace(world, steps=world.steps[:1], rows=[row for row in world.rows if row["query"] in asked])
    expected, selection = alone.select(name), world.select(name, step=1)
    assert replayed(selection) == replayed(expected)
    assert selection.candidates["verdict"] == expected.candidates["verdict"]
    assert set(selection.candidates["class_id"].to_pylist()) == {1, 2, 3}


def test_a_class_learned_by_name_is_replayed_by_its_name_under_every_selector(world):
    found = replace(world.steps[1], supervision="names", examples=world.steps[1].examples[:10])
    by_name = replace(world, steps=[world.steps[0], found])
    for name in SELECTORS:
        rows = by_name.select(name).candidates.to_pylist()
        assert {row["query"] for row in rows if row["class_id"] == 4} == {"class 4"}


@pytest.mark.parametrize("off", [{"step": 0}, {"per_class": 0}, {"method": {"queries": "none"}}])
def test_without_replay_the_tables_are_empty(world, off, capsys):
    assert [(len(table), table.schema) for table in world.select(**off)] == [(0, SELECTION)] * 2
    assert not capsys.readouterr().err


@pytest.mark.parametrize(("results", "named"), [([RESULTS, []], "class 2"), ([[], []], "class 1, class 2")])
def test_a_class_left_without_replay_is_named(results, named, capsys):
    flat_world([CLASS, CLASS], results).select()
    assert f"step 1 has no replay image for {named}. " in capsys.readouterr().err


SELECT = """
import sys
from pathlib import Path
from segreplay.params.overrides import load_params
from segreplay.params.settings import check_params
from segreplay.replay import memory, pca, selection, vectors, web_captions
from segreplay.sources.table import CRAWL
from segreplay.store import Store
from segreplay.tables import read_table, write_table

folder = Path(sys.argv[1])
for name in ("prototype_image", "pca_image", "image_image", "text_image", "unfiltered", "adversarial"):
    settings = check_params(load_params([f"selector.name={name}"]))
    chosen = selection.select_replay(
        [memory.read_memory(folder / "memory")],
        pca.read_pca(folder / "pca"),
        read_table(folder / "crawl", CRAWL),
        vectors.read_vectors(folder / "web"),
        web_captions.web_captioner(settings.source, settings.caption, Store(folder)),
        **{key: getattr(settings, key) for key in ("selector", "replay", "method", "seed")},
    )
    assert len(chosen.replay)
    write_table(folder / "selection", chosen.candidates)
print(*sorted({"torch", "pandas", "sklearn", "scipy"} & set(sys.modules)))
"""


def test_selection_from_files_loads_no_heavy_library(world, tmp_path):
    write_memory(tmp_path / "memory", world.memories[0])
    write_pca(tmp_path / "pca", world.pca)
    write_table(tmp_path / "crawl", world.crawl)
    write_vectors(tmp_path / "web", world.web)
    loaded = subprocess.check_output([sys.executable, "-c", SELECT, tmp_path], cwd=ROOT / "src", text=True)
    assert loaded.split() == []
