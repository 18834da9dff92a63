"""params.yaml as people write it."""

import re
import shlex

import pytest
from dvc.utils.hydra import apply_overrides as dvc_overrides
from hypothesis import given
from hypothesis import strategies as st

from segreplay.errors import ParamsError
from segreplay.params.base import ParamsFile
from segreplay.params.overrides import DEFAULTS, load_params, write_overrides
from segreplay.params.settings import check_params
from segreplay.study.project import git
from tests.conftest import ROOT
from tests.pipeline.test_declarations import leaves

TEXT = DEFAULTS.read_text()
KEYS = sorted(leaves(check_params(load_params()).model_dump()))


@pytest.fixture
def file(tmp_path):
    (tmp_path / "params.yaml").write_text(TEXT)
    return tmp_path / "params.yaml"


def test_the_committed_parameters_are_the_defaults():
    assert git(ROOT, "show", "HEAD:params.yaml") == git(ROOT, "show", "HEAD:src/segreplay/defaults.yaml")


@pytest.mark.parametrize(
    ("key", "presets"), [("scenario", "presets"), ("method", "methods"), ("model", "models")]
)
def test_each_preset_is_valid_and_the_default_is_one_of_them(key, presets):
    values = load_params().values
    assert values[key] == values[presets][values[key]["name"]]
    for name in values[presets]:
        assert getattr(check_params(load_params([f"{key}=${{{presets}.{name}}}"])), key).name == name


def test_overrides_change_the_file_as_dvc_does(file, tmp_path):
    overrides = [
        "scenario=${presets.10-1}",
        "method=${methods.ilt}",
        "selector.n=-1",
        "train.frozen.rate=1e-3",
    ]
    theirs = tmp_path / "theirs.yaml"
    theirs.write_text(TEXT)
    dvc_overrides(theirs, overrides)
    write_overrides(file, overrides)
    assert ParamsFile(file).values == ParamsFile(theirs).values == load_params(overrides).values
    assert "# " in file.read_text()


def test_yaml_is_read_as_dvc_reads_it():
    settings = check_params(load_params(["train.frozen.rate=1e-3", "scenario.order=[no, on]", "seed=010"]))
    assert (settings.train.frozen.rate, settings.scenario.order, settings.seed) == (0.001, ("no", "on"), 10)


@pytest.mark.parametrize(
    "content",
    [TEXT.replace("\n", "\r\n").encode(), TEXT.encode("utf-8-sig"), TEXT.rstrip().encode()],
    ids=["crlf", "bom", "no last newline"],
)
def test_a_file_saved_another_way_gives_the_same_settings(file, content):
    file.write_bytes(content)
    assert check_params(ParamsFile(file)) == check_params(load_params())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("seed: 0", "sead: 0", r"unknown key sead \(did you mean seed\?\); the keys are seed, dataset"),
        ("  floor:", "  flor:", r"replay: unknown key flor \(did you mean floor\?\)"),
        ("seed: 0", "", "seed is missing"),
        ("seed: 0", "seed: 0\nseed: 1", 'duplicate key "seed"'),
        ("seed: 0", "seed: [0", "not valid YAML"),
        ("seed: 0", "seed: 0 # caf\xe9", "not valid YAML"),
        ("name: prototype_image", "name: prototype", "selector.name is 'prototype': .*'prototype_image', "),
        ("per_class: 100", "per_class: -1", "replay.per_class is -1: .*greater than or equal to 0"),
        ("per_class: 100", "per_class: true", "replay.per_class is True"),
        ("  n: null", "  n: .nan", "selector.n is nan: .*finite"),
        ("  n: null", "  n: 0,5", "selector.n is '0,5'"),
        ("root: data/demo/dataset", "root: ''", "dataset.root is '': give a path"),
        ("supervision: tags  #", "supervision: tag  #", "'tags', 'masks' or 'names'"),
        (TEXT, "", "holds no parameters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named_with_the_valid_choices(file, old, new, message):
    file.write_bytes(TEXT.replace(old, new, 1).encode("latin-1"))
    with pytest.raises(ParamsError, match=message):
        check_params(ParamsFile(file))


def test_one_error_lists_every_fault():
    with pytest.raises(ParamsError, match=r"seed is -1.*\n.*replay.floor is 2"):
        check_params(load_params(["replay.floor=2", "seed=-1"]))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("seed", "gives no value"),
        ("selector.m=1", "there is no m; choose from name, n"),
        ("scenario=${presets.10-2}", "there is no 10-2; choose from demo, joint"),
        ("scenario=", "presets"),
        ("method=mib", r"method=\$\{methods.mib\}"),
    ],
)
def test_a_bad_override_is_named(override, message):
    with pytest.raises(ParamsError, match=message):
        check_params(load_params([override]))


@given(
    st.sampled_from(KEYS),
    st.sampled_from(["null", "-1", "1e99", "[]", "{a: 1}", "true"]) | st.text(max_size=8),
)
def test_any_value_is_either_taken_or_refused_by_name(key, text):
    try:
        check_params(load_params([f"{key}={text}"]))
    except ParamsError as error:
        assert key.partition(".")[0] in str(error)


def documented_experiments():
    pages = "".join(path.read_text() for path in sorted(ROOT.glob("docs/*.md"))).replace("\\\n", "")
    return re.findall(r"^dvc exp run .*-S .*", pages, re.MULTILINE)


@pytest.mark.parametrize("command", documented_experiments())
def test_dvc_takes_each_documented_experiment_as_we_do(file, command):
    words = shlex.split(command)
    overrides = [words[place + 1] for place, word in enumerate(words) if word == "-S"]
    dvc_overrides(file, overrides)
    assert check_params(ParamsFile(file)) == check_params(load_params(overrides))
