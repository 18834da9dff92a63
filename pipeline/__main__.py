"""Runs one stage of dvc.yaml: python3 -m pipeline STAGE [STEP]."""

import gc
import os
import sys
from importlib.util import find_spec
from pathlib import Path


def _use_the_projects_python() -> None:
    """`.venv/bin/dvc` starts each stage with whichever python3 is on the PATH."""
    venv = Path(os.environ.get("DVC_ROOT", "."), ".venv").absolute()
    if find_spec("open_clip") and find_spec("dvc"):
        return
    if not venv.exists() or venv.samefile(sys.prefix):
        sys.exit(
            f"error: {sys.executable} lacks segreplay's dependencies. Activate the environment that has them."
        )
    os.execv(venv / "bin/python3", [venv / "bin/python3", "-m", "pipeline", *sys.argv[1:]])


def _run() -> None:
    from pipeline.stages import run_stage
    from segreplay.errors import plain_errors

    with plain_errors():
        run_stage(*sys.argv[1:])


if __name__ == "__main__":
    gc.set_threshold(100_000)  # importing torch makes a million objects, and no garbage
    _use_the_projects_python()
    _run()
