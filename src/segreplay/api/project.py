"""A new DVC project, with the same layout as the source repository."""

import shutil
from pathlib import Path

from segreplay import layout
from segreplay.api.places import StrPath, claim_folder
from segreplay.errors import SegreplayError
from segreplay.files import write_text
from segreplay.params.overrides import DEFAULTS
from segreplay.study.project import git

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the pipeline inside the package; a checkout has it at the top.
_TEMPLATE = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parent.parent


def init(folder: StrPath) -> None:
    """Write the pipeline, its parameters and a copy of the library, and commit them to a new git repository.

    The copy lets DVC version the code with each experiment, and keeps an upgrade from changing old results.
    """
    folder = Path(folder)
    claim_folder(folder)
    if not shutil.which("git"):
        raise SegreplayError("git is not installed, and DVC keeps experiments in it. Install git.")
    skipped = shutil.ignore_patterns("__pycache__", "project")
    shutil.copytree(_TEMPLATE / "pipeline", folder / "pipeline", ignore=skipped)
    shutil.copytree(_PACKAGE, folder / "src/segreplay", ignore=skipped)
    for name in ("dvc.yaml", ".dvcignore"):
        shutil.copyfile(_TEMPLATE / name, folder / name)
    shutil.copyfile(DEFAULTS, folder / layout.PARAMS)
    write_text(folder / ".gitignore", ".venv/\n__pycache__/\n/data/\n")
    write_text(folder / ".dvc/.gitignore", "/config.local\n/tmp\n/cache\n")
    write_text(folder / ".dvc/config", "[core]\n    analytics = false\n    check_update = false\n")

    # Experiments start from a commit. This one is the tool's work, and git may not know the user yet.
    author = ["-c", "user.name=segreplay", "-c", "user.email=segreplay@localhost"]
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, *author, "commit", "--no-gpg-sign", "--message", "Start a segreplay project")
