import json
import re

import pytest

from segreplay import layout
from segreplay.errors import ParamsError, SegreplayError
from segreplay.replay.replay_set import REPLAY
from segreplay.study.grid import Experiment, build_grid, override_row, selector_rows
from segreplay.study.precision import precision, read_labels
from segreplay.study.project import git
from segreplay.study.study import run_study
from segreplay.study.table import Result, study_table
from segreplay.tables import read_table
from tests.pipeline.project import Project


def test_each_selector_gets_its_own_kind_of_setting():
    rows = selector_rows(["pca_text=-1,0", "image_image=0.6", "unfiltered"])
    grid = build_grid(rows, [0, 1], [["replay.per_class", "20", "100"]])
    assert [experiment.row.label for experiment in grid[:4]] == [
        *("unfiltered", "pca_text n=-1", "pca_text n=0", "image_image threshold=0.6")
    ]
    assert len(grid) == 2 * 2 * 4
    assert grid[-1].overrides([]) == [
        *("seed=1", "replay.per_class=100", "selector.name=image_image"),
        *("selector.n=null", "selector.threshold=null", "selector.threshold=0.6"),
    ]


def test_a_preset_does_not_undo_a_change_to_its_section():
    (experiment,) = build_grid([override_row(["method=${methods.mib}"])], [0])
    assert experiment.row.label == "mib"
    assert experiment.overrides(["method.family=b"]) == ["method=${methods.mib}", "seed=0", "method.family=b"]


def test_differences_are_paired_by_seed():
    def results(label, mious):
        experiments = {seed: Experiment((), override_row([label]), seed) for seed in mious}
        return [
            Result(experiments[seed], "", miou and {"all": miou, "old": miou + 1, "new": None}, miou and 10)
            for seed, miou in mious.items()
        ]

    table = study_table(results("a", {0: 50, 1: 60, 2: 70}) + results("b", {2: 73, 0: 51, 1: None}))
    # Seed 1 failed for b. The gains are 1 and 3: mean 2, sd 1.414, and t(1) = 12.706 gives 2 ± 12.7.
    assert table.splitlines()[2:] == [
        "| a | 3 | 60.0 ± 10.0 | 61.0 | - | - | - | 10 |",
        "| b | 2 | 62.0 ± 15.6 | 63.0 | - | +2.0 ± 1.4 | -10.7 to +14.7 | 10 |",
    ]


def test_each_variant_has_a_table_even_if_all_its_experiments_failed():
    grid = build_grid([override_row([])], [0], [["scenario", "${presets.15-5}", "${presets.10-1}"]])
    lines = study_table([Result(experiment, "") for experiment in grid]).splitlines()
    assert (lines[0], lines[6]) == ("15-5", "10-1")
    assert lines[4] == lines[10] == "| as set | 0 | - | - | - | - | - | - |"


def test_precision_counts_a_photo_only_for_the_class_that_it_is_replayed_for(tmp_path):
    (tmp_path / "labels.csv").write_text("Image;Class\r\na.1;Dining table\r\nb.JPG;cat\r\nb.jpg;dog\r\n")
    labels = read_labels(tmp_path / "labels.csv")
    replayed = [("a.1.jpg", 1), ("b.jpg", 2), ("b.jpg", 1), ("c.jpg", 2)]
    assert precision(replayed, ["background", "diningtable", "cat"], labels) == 50


@pytest.mark.parametrize(
    ("selector", "overrides", "message"),
    [
        ("prototype", [], "selector.name is 'prototype'"),
        ("pca_text=x", [], "selector.n is 'x'"),
        ("pca_text", ["replay.per_class=0"], "nothing is replayed"),
        ("wordnet", ["method=${methods.lfw}"], "lfw"),
    ],
)
def test_a_bad_grid_is_refused_before_any_of_it_runs(finished, selector, overrides, message):
    with pytest.raises(ParamsError, match=message):
        run_study(finished.folder, build_grid(selector_rows([selector]), [0]), overrides)
    assert git(finished.folder, "for-each-ref", "refs/exps") == ""


def test_a_study_needs_a_project(tmp_path):
    with pytest.raises(SegreplayError, match=r"no dvc\.yaml here"):
        run_study(tmp_path, [])


def test_a_study_leaves_dvc_experiments_and_repeats_none(project: Project, finished, tmp_path):
    rows = read_table(finished.folder / layout.step_file(layout.REPLAY, 2), REPLAY).to_pylist()
    apples = [f"{row['url']},apple" for row in rows if row["class_id"] == 1]
    (tmp_path / "labels.csv").write_text("\n".join(["image,class", *apples]))
    command = ["python3", "-m", "segreplay", "study", "--selectors", "prototype_image", "--seeds", "0"]
    command += ["--row", "dataset.root=nowhere", "--jobs", "2", "--labels", str(tmp_path / "labels.csv")]
    project.environment["PYTHONPATH"] = "src"

    printed = project.run(*command, fails=True)
    assert "dataset.root is nowhere" in printed
    assert "1 of 3 experiments failed" in printed
    miou, share = finished.summary["miou"]["all"], 100 * len(apples) / len(rows)
    assert re.search(rf"\| prototype_image \| 1 \| {miou:.1f} \|.* \| {share:.1f} \|\n", printed)
    assert git(project.folder, "status", "--porcelain") == ""

    del command[command.index("--row") :]
    note, _, records = project.run(*command, "--json").partition("\n")
    assert note == "Experiments to run: 0 of 2."
    unfiltered = json.loads(records)[0]
    project.run("dvc", "exp", "apply", unfiltered["name"])
    assert project.summary["miou"] == unfiltered["miou"]
    assert "name: unfiltered" in (project.folder / layout.PARAMS).read_text()
    assert set(json.loads(project.run("dvc", "status", "--json"))) == set()
