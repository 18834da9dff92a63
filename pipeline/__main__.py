"""Runs one stage of dvc.yaml: python3 -m pipeline STAGE [STEP]. A run starts dozens, so this is quick."""

import gc
import os
import sys
import traceback
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from pipeline import warm

_NEED_TORCH = ("train", "evaluate", "runner")


def _use_the_projects_python() -> None:
    """`.venv/bin/dvc` starts each stage with whichever python3 is on the PATH."""
    if find_spec("open_clip") and find_spec("dvc"):
        return
    venv = Path(os.environ.get("DVC_ROOT", "."), ".venv").absolute()
    if not venv.exists() or venv.samefile(sys.prefix):
        sys.exit(
            f"error: {sys.executable} lacks segreplay's libraries. Activate the environment that has them."
        )
    python = str(venv / "bin/python3")
    os.execv(python, [python, "-m", "pipeline", *sys.argv[1:]])


def _status(arguments: list[str]) -> int:
    from pipeline.stages import run_stage
    from segreplay.errors import plain_errors

    try:
        with plain_errors():
            run_stage(*arguments)
    except SystemExit as stop:
        if isinstance(stop.code, int):
            return stop.code
        print(stop.code, file=sys.stderr)
        return 1
    except Exception:
        traceback.print_exc()
        return 1
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
    return 0


def main(arguments: list[str]) -> None:
    gc.set_threshold(100_000)  # importing torch makes a million objects, and no garbage
    _use_the_projects_python()
    if not warm.possible():
        sys.exit(_status(arguments))
    status = warm.delegate(arguments)
    if status is None:
        if arguments and arguments[0] in _NEED_TORCH:
            for module in ("stages", "train", "evaluate"):
                import_module(f"pipeline.{module}")
            gc.freeze()
            warm.leave_copy(_status)
        status = _status(arguments)
    os._exit(status)  # every file is closed, and taking torch apart would cost half a second


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
