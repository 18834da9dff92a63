"""The whole pipeline under real DVC."""

import csv
import json
import shutil
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from segreplay import layout
from segreplay.errors import SegreplayError
from segreplay.model_folder import read_model
from segreplay.replay.replay_set import REPLAY
from segreplay.study.project import git
from segreplay.tables import read_table
from tests.pipeline.project import Project, ran, roots

FROM_SELECTION = {
    "select",
    "train@step1",
    "evaluate@step1",
    "train@step2",
    "evaluate@step2",
    "model",
    "report",
}


def replayed(project, step):
    return read_table(project.folder / layout.step_file(layout.REPLAY, step), REPLAY)["sha256"].to_pylist()


def test_a_run_leaves_a_model_credits_a_page_and_metrics(finished):
    folder = finished.folder
    assert sorted(ran(finished.printed)) == sorted(finished.stages())
    assert "warning" not in finished.printed.lower()
    classes = [info.name for info in read_model(folder / layout.MODEL).classes]
    assert classes == ["background", "apple", "car", "bird", "pear", "bus", "fish"]
    assert finished.summary["miou"]["old"] > 30
    assert finished.summary["replay"]["images"] == len(replayed(finished, 2)) > 0
    with (folder / layout.ATTRIBUTION).open(encoding="utf-8-sig") as file:
        credited = [row["sha256"] for row in csv.DictReader(file)]
    assert sorted(credited) == sorted({*replayed(finished, 1), *replayed(finished, 2)})
    assert "<svg" in (folder / layout.REPORT).read_text()


def test_dvc_draws_every_plot(project):
    drawn = json.loads(project.run("dvc", "plots", "show", "--json"))
    assert "errors" not in drawn
    points = {
        Path(name).stem: len(plot["content"]["data"]["values"]) for name, (plot,) in drawn["data"].items()
    }
    assert points == {"miou": 3, "classes": 7, "iou": 4 + 6 + 7, "replay": 3 + 5}


def test_a_second_repro_runs_no_stage_even_after_a_move(project):
    printed = project.run("dvc", "repro")
    assert ran(printed) == []
    assert "up to date" in printed


def test_a_selector_experiment_reruns_only_selection_and_what_follows(project):
    before, summary = replayed(project, 2), project.summary
    assert set(ran(project.run("dvc", "exp", "run", "-S", "selector.n=-6"))) == FROM_SELECTION
    assert replayed(project, 2) != before
    change = json.loads(project.run("dvc", "metrics", "diff", "--json"))[str(layout.SUMMARY)]
    assert change["replay.acceptance"]["old"] == summary["replay"]["acceptance"]
    assert change["replay.acceptance"]["diff"] > 0


def test_the_process_that_kept_torch_loaded_ends_with_dvc(finished):
    deadline = time.monotonic() + 30
    while (left := list(finished.folder.glob(".dvc/tmp/warm-*"))) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert left == []


def test_a_temporary_experiment_in_a_fresh_clone_uses_the_workspaces_dataset_and_store(
    finished, photos, tmp_path
):
    """The clone has no DVC cache, git has neither dataset nor store, and no environment is activated."""
    git(tmp_path, "clone", str(finished.folder), "clone")
    clone = Project(tmp_path / "clone", "")
    (clone.folder / "data").mkdir()
    (clone.folder / "data/store").symlink_to(finished.store)
    (clone.folder / ".venv").symlink_to(sys.prefix)
    (clone.folder / ".git/info/exclude").write_text(".venv\n")
    clone.environment["PATH"] = f"{Path(sys.base_prefix, 'bin')}:/usr/bin:/bin"
    shutil.copytree(photos / "dataset", tmp_path / "beside")
    printed = clone.run(
        ".venv/bin/dvc", "exp", "run", "--temp", "--name", "t", "-S", "dataset.root=../beside"
    )
    assert sorted(ran(printed)) == sorted(finished.stages())
    assert "CLIP" not in printed  # the progress bar of a cold store
    assert json.loads(git(clone.folder, "show", f"{experiment(clone)}:{layout.SUMMARY}")) == finished.summary
    assert not (clone.folder / layout.MODEL).exists()


def experiment(project):
    return git(project.folder, "for-each-ref", "--format=%(refname)", "refs/exps/*/*/t")


def test_a_change_to_the_dataset_or_the_source_folder_is_noticed(project, photos, tmp_path):
    own = shutil.copytree(photos, tmp_path / "own")
    for link, name in ((layout.DATASET_LINK, "dataset"), (layout.SOURCE_LINK, "web")):
        (project.folder / link).unlink()
        (project.folder / link).symlink_to(own / name)
    (own / "web/.DS_Store").write_text("ignored")
    assert json.loads(project.run("dvc", "status", "--json")) == {}
    mask = next((own / "dataset/SegmentationClass").iterdir())
    Image.open(mask).transpose(Image.Transpose.FLIP_TOP_BOTTOM).save(mask)
    next((own / "web").glob("*.jpg")).unlink()
    assert set(json.loads(project.run("dvc", "status", "--json"))) == {"prepare", "crawl"}


def test_going_back_to_an_earlier_dataset_links_to_it_again(project, photos, demo):
    for root in (demo, photos):
        project.set(*roots(root / "dataset", root / "web"))
        project.run("dvc", "repro", "inputs")
        assert (project.folder / layout.DATASET_LINK).samefile(root / "dataset")
        assert (project.folder / layout.SOURCE_LINK).samefile(root / "web")


def test_a_bad_parameter_for_a_late_stage_stops_the_first(project):
    project.set("seed=1", "train.frozen.rate=-1")
    printed = project.run("dvc", "repro", fails=True)
    assert len(ran(printed)) == 1
    assert "error: params.yaml: train.frozen.rate is -1: Input should be greater than 0" in printed


def test_a_bad_dataset_is_refused_before_torch_is_imported(project, photos, tmp_path):
    broken = shutil.copytree(photos / "dataset", tmp_path / "broken")
    (broken / "JPEGImages/train_0001.jpg").unlink()
    project.set(f"dataset.root={broken}")
    project.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    printed = project.run("dvc", "repro", fails=True)
    assert ran(printed)[-1] == "prepare"
    assert "train_0001" in printed
    imported = {line.rpartition("|")[2].strip() for line in printed.splitlines()}
    assert "numpy" in imported
    assert "torch" not in imported


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["dataset.root=nowhere"], "dataset.root is nowhere, but .* is no folder"),
        (["source.root=params.yaml"], "source.root is params.yaml, but .* is no folder"),
        (["source.root=."], "where the run writes"),
        (["source.root=data/replay"], "where the run writes"),
        (["source.root=pipeline"], "holds no photos"),
        (["caption.name=file", "caption.file=absent.csv"], "caption.file is absent.csv, but .* is no file"),
        (["source.name=flickr"], "FLICKR_API_KEY is not set"),
        (["selector.name=wordnet"], "needs WordNet"),
    ],
)
def test_a_missing_input_is_named(project, shelf, overrides, message):
    project.environment |= {"FLICKR_API_KEY": "", "WNSEARCHDIR": "absent"}
    project.set(*overrides)
    with pytest.raises(SegreplayError, match=message):
        project.run_here(shelf, until="inputs")
