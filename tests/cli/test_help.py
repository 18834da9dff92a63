import re
import shlex
import subprocess
import sys

import pytest

from segreplay.cli import COMMANDS, build_parser
from tests.cli.conftest import segreplay
from tests.conftest import ROOT

# Importing these is what would make help slow.
HEAVY = {"numpy", "PIL", "pyarrow", "pydantic", "torch", "dvc", "tqdm"}


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *arguments]
    done = subprocess.run(command, cwd=ROOT / "src", capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_loads_no_library():
    modules = imported_by("-m", "segreplay", "add-class", "--help")
    assert "segreplay.cli.add_class" in modules
    assert not modules & HEAVY


def test_bad_input_can_be_refused_before_torch_loads():
    assert not imported_by("-c", "import segreplay.api") & {"torch", "pandas", "sklearn", "dvc"}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_examples_that_parse(command):
    status, text, _ = segreplay(command, "--help")
    examples = re.findall(
        rf"\bsegreplay ({command}\b[^&>\n]*)", text.partition("examples:")[2].replace("\\\n", "")
    )
    assert status == 0
    assert examples
    for example in examples:
        assert build_parser().parse_args(shlex.split(example)).run is COMMANDS[command][0].run


@pytest.mark.parametrize(
    "arguments", [[], ["segment"], ["predict", "model"], ["train", "data", "--classes", " ,", "-o", "model"]]
)
def test_bad_arguments_have_a_status_of_their_own(arguments):
    status, _, message = segreplay(*arguments)
    assert status == 2
    assert message.startswith("usage: segreplay")
