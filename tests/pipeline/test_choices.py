"""Each selector, method, scenario and supervision, chosen by its one override."""

import csv
from typing import get_args

import numpy as np
import pyarrow.parquet as pq
import pytest

from segreplay import layout
from segreplay.captions.table import read_captions
from segreplay.datasets.steps import read_step
from segreplay.models.checkpoint import load_checkpoint
from segreplay.params.method import MethodName
from segreplay.params.selector import SelectorName
from segreplay.replay.replay_set import SELECTION
from segreplay.tables import read_table


def test_the_studys_runner_gives_the_same_metrics_as_dvc(project, finished, shelf):
    (project.folder / layout.SUMMARY).unlink()
    project.run_here(shelf)
    assert project.summary == finished.summary


def test_each_selector_scores_the_candidates_in_its_own_way(project, shelf):
    scores = {}
    for name in get_args(SelectorName):
        project.set(f"selector.name={name}")
        project.run_here(shelf, until="select")
        rows = read_table(project.folder / layout.step_file(layout.SELECTION, 2), SELECTION)
        assert {"kept", "topped_up"} & set(rows["verdict"].to_pylist()), name
        scores[name] = tuple(rows["score"].to_pylist())
    assert len(set(scores.values())) == len(scores)


@pytest.mark.parametrize("name", get_args(MethodName))
def test_each_method_runs_by_its_preset_alone(project, shelf, name):
    project.set(f"method=${{methods.{name}}}")
    project.run_here(shelf)
    assert load_checkpoint(project.folder / layout.checkpoint("demo", 2)).settings["method"]["name"] == name
    assert project.summary["miou"]["all"] > 10
    assert (project.summary["replay"]["candidates"] == 0) == (name in ("finetune", "ilt", "mib", "wilson"))


def test_joint_training_after_a_longer_scenario_has_no_new_classes_and_no_replay(project, shelf):
    project.set("scenario=${presets.joint}")
    project.run_here(shelf)
    assert project.summary["miou"]["new"] is None
    assert project.summary["replay"]["images"] == 0


def test_without_replay_the_source_is_not_asked(project, shelf):
    project.set("replay.per_class=0")
    project.run_here(shelf, until="crawl")
    assert '"queries": 0' in (project.folder / layout.CRAWL_COUNTS).read_text()


def test_scoring_only_the_first_and_last_step_changes_no_miou(project, finished, shelf):
    project.set("run.evaluate=first_and_last")
    project.run_here(shelf)
    assert project.summary == finished.summary | {"forgetting": None}


def test_steps_given_names_learn_from_web_photos_and_credit_them(project, photos, shelf):
    project.set("supervision=names", "replay.new_classes.results=10")
    project.run_here(shelf)
    found = read_step(project.folder / layout.step_file(layout.STEPS, 2), photos / "dataset").examples
    assert {example.photo.path.parent for example in found} == {photos / "web"}
    with (project.folder / layout.ATTRIBUTION).open(encoding="utf-8-sig") as file:
        assert {row["sha256"] for row in csv.DictReader(file)} >= {example.photo.sha256 for example in found}


def test_an_edit_to_the_captions_file_reaches_the_captions(project, photos, shelf):
    names = [path.stem for path in (photos / "dataset/JPEGImages").glob("train_*")]
    project.set("caption.name=file", "caption.file=my captions.csv")
    for caption in ("a thing", "another thing"):
        lines = ["image,caption", *(f"{name},{caption}" for name in names)]
        (project.folder / "my captions.csv").write_text("\n".join(lines))
        project.run_here(shelf, until="caption")
        assert set(read_captions(project.folder / layout.CAPTIONS).values()) == {caption}


def test_two_processes_embed_as_one_does(project, finished, tmp_path):
    project.set("run.launcher=torchrun --standalone --nproc-per-node 2")
    project.environment["SEGREPLAY_STORE"] = str(tmp_path / "cold")
    assert "> torchrun" in project.run("dvc", "repro", "--single-item", "embed")
    for path in (layout.VECTORS, layout.WEB_VECTORS):
        two, one = (pq.read_table(run.folder / path).to_pydict() for run in (project, finished))
        assert two.keys() == one.keys()
        for name, column in one.items():
            if isinstance(column[0], list):
                np.testing.assert_allclose(two[name], column, atol=1e-6)  # float32's rounding
            else:
                assert two[name] == column


def test_two_processes_caption_and_train_as_one_does(project, finished):
    project.set("run.launcher=torchrun --standalone --nproc-per-node 2")
    assert project.run("dvc", "repro", "--single-item", "caption", "base").count("> torchrun") == 2
    assert read_captions(project.folder / layout.CAPTIONS) == read_captions(finished.folder / layout.CAPTIONS)
    two, one = (
        load_checkpoint(run.folder / layout.checkpoint("demo", 0)).tensors for run in (project, finished)
    )
    weights = [np.concatenate([tensors[name].ravel() for name in one]) for tensors in (two, one)]
    assert np.linalg.norm(weights[0] - weights[1]) < 0.05 * np.linalg.norm(weights[1])
