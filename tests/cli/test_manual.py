"""Runs the commands of the README and the getting-started page as typed, in a copy of the repository.

Three things save time: the libraries come from this environment and not from an index, the copy's
training is shorter, and the two pages' projects share DVC's cache.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from segreplay.params.overrides import write_overrides
from segreplay.study.project import git
from tests.cli.conftest import SHORT
from tests.conftest import ROOT

PAGES = ("README.md", "docs/getting-started.md")
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual") / "segreplay"
    listed = git(ROOT, "ls-files", "--cached", "--others", "--exclude-standard").splitlines()
    for name in filter(lambda name: (ROOT / name).is_file(), listed):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    for path in (folder / "params.yaml", folder / "src/segreplay/defaults.yaml"):
        write_overrides(path, [*SHORT, "scenario.steps={step1: {after: step0, classes: 3}}"])
    git(folder, "init")
    git(folder, "add", "--all")
    git(
        folder,
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@localhost",
        "commit",
        "--no-gpg-sign",
        "-m",
        "Copy",
    )
    for environment in (folder / ".venv", folder.parent / "env"):
        _lend_libraries(environment)
    return folder


def _lend_libraries(environment):
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
    packages.mkdir(parents=True)
    (packages / "lent.pth").write_text(sysconfig.get_path("purelib"))
    (environment / "bin").mkdir()
    for tool in ("dvc", "pytest", "pip"):
        script = environment / "bin" / tool
        script.write_text(f'#!/bin/sh\nexec "{environment}/bin/python3" -m {tool} "$@"\n')
        script.chmod(0o755)


@pytest.fixture(scope="module")
def shell(clone, warm_store):
    (clone.parent / "config").write_text(f"[cache]\ndir = {clone.parent}/dvc-cache\n")
    environment = {
        key: value for key, value in os.environ.items() if not key.startswith(("PYTHONPATH", "MAKE"))
    } | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
        "PIP_NO_BUILD_ISOLATION": "0",  # pip reads this one the wrong way round
        "SEGREPLAY_STORE": str(warm_store.root),
        "DVC_GLOBAL_CONFIG_DIR": str(clone.parent),
        "DVC_SITE_CACHE_DIR": str(clone.parent / "dvc-site"),
        "ARGS": "tests/cli/test_help.py -k bad_arguments",  # or `make test` would come back here
    }

    def run(script):
        done = subprocess.run(
            ["bash", "-exc", script], cwd=clone, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-3000:]
        return done.stdout

    return run


def commands(page):
    blocks = BLOCK.findall((ROOT / page).read_text())
    assert {language for language, _ in blocks} == {"sh"}
    return "".join(script for _, script in blocks)


def test_getting_started(clone, shell):
    printed = shell(commands("docs/getting-started.md"))
    old = {
        name: float(iou) for name, iou in re.findall(r"^(\w+-replay) +\S+ +([\d.]+) ", printed, re.MULTILINE)
    }
    assert old["with-replay"] > old["no-replay"]
    study = clone.parent / "study"
    assert "<th>replay.per_class</th><td>20</td><td>0</td>" in (study / "compare.html").read_text()
    assert all((study / name).is_file() for name in ("report.html", "data/masks/web_0000.png"))
    assert "no experiment" in shell("cd ../study; ! ../env/bin/segreplay report nothing 2>&1")
    assert re.fullmatch(r"segreplay \d+\.\d+\.\d+\n", shell("../env/bin/segreplay --version"))


def test_readme(clone, shell):
    printed = shell(commands("README.md"))
    miou = json.loads((clone / "metrics/summary.json").read_text())["miou"]
    assert re.search(rf"step 1 +{miou['all']:.1f} ", printed)
    assert " passed" in printed
    assert (clone / "data/report.html").is_file()
    assert float(re.findall(r"^pear +([\d.]+)$", printed, re.MULTILINE)[-1]) > 50
    assert len(list((clone / "data/masks").glob("*.overlay.jpg"))) == 10
    assert git(clone, "status", "--porcelain", "--", ".", ":!dvc.lock", ":!metrics") == ""


@pytest.mark.parametrize("source", ["../dist/*.whl", '"git+file://$PWD"'])
def test_a_wheel_and_a_git_url_write_the_project_that_the_page_runs(clone, shell, tmp_path, source):
    """The stages run the project's own copy of the library, so equal files are an equal run."""
    build = "python -m build --wheel --no-isolation --outdir ../dist" if "whl" in source else ""
    shell(f"""{build}
        python -m pip install --no-compile --target {tmp_path}/site {source}
        cd {tmp_path} && PYTHONPATH=site site/bin/segreplay init project""")
    assert (tmp_path / "site/segreplay/project/dvc.yaml").is_file()
    wanted = ["dvc.yaml", "params.yaml", "pipeline", "src"]
    assert git(tmp_path / "project", "ls-tree", "-r", "HEAD", *wanted) == git(
        clone, "ls-tree", "-r", "HEAD", *wanted
    )


@pytest.mark.parametrize("page", [*PAGES, "docs/commands.md", "docs/report.md"])
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", (ROOT / page).read_text())
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []
