import json

import pytest

from segreplay.errors import SegreplayError
from segreplay.evaluation.plots import write_plots
from segreplay.evaluation.run import read_run, write_run
from segreplay.evaluation.summary import summarise
from segreplay.evaluation.terminal import results_table


def test_summary(make_run):
    assert summarise(make_run()) == {
        "miou": {"all": 62.5, "old": 60, "new": 50},
        # The cat's best was 90, at step 1, and it ends at 60; step 1's class falls from 75 to 50.
        "forgetting": 27.5,
        # The budget is 2: the ghost has no candidate, and step 1's class has one top-up.
        "replay": {"images": 3, "candidates": 6, "acceptance": 50, "topped_up": 1, "shortfall": 3},
    }


def test_a_single_step_has_no_new_classes_and_nothing_to_forget(make_run):
    summary = summarise(make_run(steps=1))
    assert (summary["miou"], summary["forgetting"]) == ({"all": 85, "old": 80, "new": None}, None)


def test_a_run_without_replay_is_short_of_nothing(make_run):
    assert summarise(make_run(budget=0))["replay"]["shortfall"] == 0


def test_a_search_that_found_nothing_leaves_every_class_short(make_run):
    assert summarise(make_run(steps=2))["replay"]["shortfall"] == 4


def test_gallery_shows_each_photo_once_and_the_best_first(make_run):
    cat = make_run().galleries[0]
    assert [one.score for one in cat.accepted + cat.rejected] == pytest.approx([0.9, 0.8, 0.3])
    bars = cat.histogram
    assert (sum(bars.replayed), sum(bars.accepted), sum(bars.rejected)) == (2, 1, 1)
    assert (bars.low, bars.threshold, bars.high) == pytest.approx((0.3, 0.6, 0.9))


def test_histogram_reaches_a_threshold_that_nothing_passed(make_run):
    assert make_run().galleries[1].histogram.high == pytest.approx(0.6)


def test_plot_files(make_run, tmp_path):
    write_plots(tmp_path / "plots", make_run())
    rows = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "plots").iterdir()}
    assert rows["miou"][1] == {"step": 1, "all": 88.33, "old": 90, "new": 75}
    assert [row["iou"] for row in rows["iou"] if row["class"] == "cat"] == [80, 90, 60]
    assert rows["classes"][2] == {"class": "ghost", "learned_at": 0, "iou": None, "forgetting": None}
    assert [row["acceptance"] for row in rows["replay"] if row["step"] == 2] == [75, None, 0]


def test_terminal_table(make_run):
    lines = [line.split() for line in results_table(make_run()).splitlines()]
    assert ["cat", "0", "60.0", "30.0", "4", "75.0", "2", "0", "0"] in lines
    assert ["ghost", "0", "absent", "-", "0", "-", "0", "0", "2"] in lines
    assert lines[-1] == ["step", "2", "62.5", "60.0", "50.0"]


def test_record_survives_its_file(make_run, tmp_path):
    write_run(tmp_path / "run.json", make_run())
    assert read_run(tmp_path / "run.json") == make_run()


@pytest.mark.parametrize(
    ("old", "new"), [('"format":1', '"format":2'), ("data:image/png;", "https://example.org/"), ("}", "")]
)
def test_a_foreign_record_is_refused(make_run, tmp_path, old, new):
    (tmp_path / "run.json").write_text(make_run().model_dump_json().replace(old, new))
    with pytest.raises(SegreplayError, match=r"run\.json: not a run record"):
        read_run(tmp_path / "run.json")


def test_forgetting_is_not_guessed_when_a_step_was_not_scored(make_run):
    # From step 0 alone the cat would have forgotten 20 points, and not the true 30.
    run = make_run(skipped=[1])
    assert summarise(run) == summarise(make_run()) | {"forgetting": None}
    lines = [line.split() for line in results_table(run).splitlines()]
    assert ["cat", "0", "60.0", "-"] in [line[:4] for line in lines]
    assert [line[:2] for line in lines[-2:]] == [["step", "0"], ["step", "2"]]
