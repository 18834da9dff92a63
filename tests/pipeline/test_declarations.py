"""Each stage declares all that it reads, and nothing else.

The run is LfW from class names, the one that takes every stage's longest path.
"""

import json
import os
import shutil
import sys
from contextlib import chdir
from importlib import import_module
from unittest.mock import patch

import pytest

from pipeline import PROJECT, code
from pipeline.stages import STAGES
from segreplay import layout
from segreplay.errors import SegreplayError
from segreplay.params.base import Section
from segreplay.params.overrides import load_params
from segreplay.params.settings import check_params

NAMES = [
    *STAGES[1 : STAGES.index("train")],
    *("base", "evaluate_base", "train@step1", "evaluate@step1", "model", "report"),
]
LINKS = (layout.DATASET_LINK, layout.SOURCE_LINK, layout.CAPTIONS_LINK)
LONGEST = (
    "method=${methods.lfw}",
    "supervision=names",
    "replay.new_classes.results=10",
    "replay.new_classes.fourier={side: 32, epochs: 1, threshold: 0}",
)


@pytest.fixture(scope="module")
def whole(finished, shelf, tmp_path_factory):
    project = finished.copy(tmp_path_factory.mktemp("whole") / "project")
    project.set(*LONGEST)
    project.run_here(shelf)
    return project


def run_with_only(whole, stage, deps, folder):
    """Run the stage in a folder that holds no other file, but for the links to photos known by hash."""
    for path in {layout.PARAMS, *deps, *LINKS}:
        source, target = whole.folder / path, folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, target)
        else:
            shutil.copy(source, target, follow_symlinks=False)
    with chdir(folder), patch.dict(os.environ, whole.environment):
        stage.run()


def contents(folder, paths):
    files = [file for path in paths for file in (folder / path, *(folder / path).rglob("*"))]
    return {file.relative_to(folder): file.read_bytes() for file in files if file.is_file()}


@pytest.mark.parametrize("name", NAMES)
def test_the_declared_files_are_enough_and_the_outputs_are_all_that_it_writes(whole, name, tmp_path):
    stage = whole.stages()[name]
    run_with_only(whole, stage, stage.deps, tmp_path)
    written = (
        contents(tmp_path, ["."]).items() - contents(tmp_path, [layout.PARAMS, *stage.deps, *LINKS]).items()
    )
    assert dict(written) == contents(whole.folder, stage.outs)


@pytest.mark.parametrize("name", NAMES)
def test_each_declared_file_is_needed(whole, name, tmp_path):
    stage = whole.stages()[name]
    # The others stand for what the stage reads by another way: its code, the links, or the demo.
    data = [
        path for path in stage.deps if path.parent not in (layout.CODE, layout.INPUTS.parent, layout.DEMO)
    ]
    for number, lacking in enumerate(data):
        folder = tmp_path / str(number)
        try:
            run_with_only(whole, stage, set(stage.deps) - {lacking}, folder)
        except OSError, IndexError, SegreplayError:
            continue
        assert contents(folder, stage.outs) != contents(whole.folder, stage.outs), lacking


def leaves(values, prefix=""):
    if not isinstance(values, dict) or not values:
        return {prefix[:-1]}
    return {leaf for key, value in values.items() for leaf in leaves(value, f"{prefix}{key}.")}


def traced(section, read, prefix=""):
    """A copy of a section that adds to `read` the dotted name of each value asked of it."""
    fields = type(section).model_fields
    values = {
        key: traced(value, read, f"{prefix}{key}.") if isinstance(value, Section) else value
        for key, value in section
    }

    class Traced(type(section)):
        def __getattribute__(self, key):
            if key in fields and not isinstance(values[key], Section):
                read.add(prefix + key)
            return super().__getattribute__(key)

        def model_dump(self, **options):
            dumped = section.model_dump(**options)
            read.update(leaves(dumped, prefix))
            return dumped

        def __iter__(self):
            return ((key, getattr(self, key)) for key in fields)

        def __eq__(self, other):
            return self.model_dump() == other.model_dump()

    return Traced.model_construct(**values)


def within(key, declared):
    return any(f"{key}.".startswith(f"{name}.") for name in declared)


@pytest.mark.parametrize("name", NAMES)
def test_the_declared_parameters_are_those_read(whole, name, tmp_path):
    stage, read = whole.stages()[name], set()
    module = import_module(f"pipeline.{stage.command[3]}")
    main = module.main
    with (
        patch.object(module, "main", lambda settings, *step: main(traced(settings, read), *step)),
        patch("segreplay.training.lesson.Lesson.key", "0" * 64),  # only names the state kept for resuming
    ):
        run_with_only(whole, stage, stage.deps, tmp_path)
    # The name is in the paths that dvc.yaml declares. `source` only finds a photo again by its hash.
    free = ["scenario.name", "source"]
    assert {key for key in read if not within(key, [*stage.params, *free])} == set()
    unread = {key for key in stage.params if not any(within(one, [key]) for one in read)}
    assert unread == ({"replay.floor"} if name == "select" else set())  # LfW has no floor


def test_every_parameter_is_declared_by_some_stage(finished):
    declared = {key for stage in finished.stages().values() for key in stage.params}
    settings = check_params(load_params()).model_dump()
    assert {key for key in leaves(settings) if not within(key, declared)} == {"run.launcher"}  # in `cmd`


def test_a_stages_code_list_has_every_module_that_it_imports(finished):
    script = """
import importlib, json, sys
found = {}
def own():
    return [name for name in sys.modules if name.startswith(("pipeline", "segreplay"))]
for stage in sys.argv[1:]:
    for name in own():
        del sys.modules[name]
    importlib.import_module("pipeline." + stage)
    found[stage] = [sys.modules[name].__file__ for name in own()]
print(json.dumps(found))"""
    imported = json.loads(finished.run(sys.executable, "-c", script, "stages", *STAGES[1:]))
    checking = imported.pop("stages")  # the check of the parameters can stop a stage, but change no output
    for stage, files in imported.items():
        listed = json.loads((finished.folder / layout.CODE / f"{stage}.json").read_text())
        needed = {os.path.relpath(file, finished.folder) for file in files if file not in checking}
        assert f"pipeline/{stage}.py" in needed
        assert needed <= set(listed), stage


@pytest.mark.parametrize(
    ("file", "stages"),
    [
        ("training/losses.py", {"train"}),
        ("training/guidance.yaml", {"train"}),
        ("replay/picking.py", {"select"}),
        ("evaluation/templates/page.css", {"report"}),
        ("datasets/demo_objects.py", {"demo"}),
        ("cli/predict.py", set()),
    ],
)
def test_an_edit_reruns_only_the_stages_that_use_the_file(file, stages):
    path = PROJECT / "src/segreplay" / file
    assert path.is_file()
    assert {stage for stage in STAGES if path in code.stage_files(stage)} == stages
