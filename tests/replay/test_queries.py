from dataclasses import replace

from segreplay.datasets.classes import BACKGROUND, ClassInfo
from segreplay.params.replay import QueryParams
from segreplay.replay.queries import plan_crawl
from tests.replay.world import crawl_row, example, step_of

QUERIES = QueryParams(per_class=2, results=50, name_results=300)
PHOTOS = {
    "a tabby": [example("1", 1)],
    "a kitten": [example("2", 1), example("3", 1)],
    "a cat on a table": [example("4", 1, 2), example("5", 1), example("6", 1)],
    "a sofa": [example("7", 3)],
    "a train": [example("8", 4)],
}
CAPTIONS = {source.photo.sha256: caption for caption, sources in PHOTOS.items() for source in sources}
NAMES = ["cat", "diningtable", "sofa", "train"]
BASE = [*PHOTOS["a tabby"], *PHOTOS["a kitten"], *PHOTOS["a cat on a table"]]
STEPS = [
    step_of(0, 1, 3, BASE, names=NAMES[:2]),
    step_of(1, 3, 4, PHOTOS["a sofa"], names=NAMES[:3]),
    step_of(2, 4, 5, PHOTOS["a train"], names=NAMES),
]


def plan(steps=STEPS, kind="captions", pick="ranked"):
    return plan_crawl(steps, CAPTIONS, kind, pick, QUERIES, new_class_results=500)


def test_the_thesis_asks_every_caption_once_but_none_of_the_last_step():
    assert plan(pick="first").queries == dict.fromkeys(
        ["a cat on a table", "a kitten", "a sofa", "a tabby"], 20
    )


def test_the_cap_keeps_the_commonest_captions_of_each_class_in_learning_order():
    assert list(plan().wanted_by.items()) == [
        ("cat", ["a cat on a table", "a kitten"]),
        ("diningtable", ["a cat on a table"]),
        ("sofa", ["a sofa"]),
    ]


def test_fewer_captions_are_asked_more_deeply():
    assert set(plan().queries.values()) == {50}


def test_the_order_of_the_photos_does_not_change_what_is_asked():
    assert plan([replace(step, examples=step.examples[::-1]) for step in STEPS]) == plan()


def test_names_are_asked_in_plain_words():
    assert plan(kind="names").queries == {"cat": 300, "dining table": 300, "sofa": 300}


def test_nothing_is_asked_without_replay_or_without_a_later_step():
    assert plan(kind="none") == plan(STEPS[:1]) == ({}, {})


def test_a_step_of_names_asks_for_its_synonyms_too_and_is_replayed_by_its_name():
    classes = (
        BACKGROUND,
        ClassInfo("cat"),
        ClassInfo("table"),
        ClassInfo("sofa", ("couch",)),
        ClassInfo("train"),
    )
    steps = [
        replace(step, classes=classes[: len(step.classes)], supervision="names", examples=())
        for step in STEPS
    ]
    steps[0] = replace(steps[0], supervision="masks")
    assert plan(steps).queries == {"couch": 500, "sofa": 500, "train": 500}
    assert plan_crawl(steps, {}, "captions", "ranked", QUERIES, 7).queries == {
        "couch": 7,
        "sofa": 300,
        "train": 7,
    }


def test_selection_passes_over_results_that_were_asked_more_deeply_for_another_purpose(world):
    deep = crawl_row("caption 0/0", 4000, world.rows[0]["sha256"])
    assert replace(world, rows=[*world.rows, deep]).select(method={"pick": "first"}) == world.select(
        method={"pick": "first"}
    )
