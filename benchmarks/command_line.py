"""Running the real `segreplay` command, start-up included, for the benchmarks that time it."""

import os
import subprocess
import sys
from pathlib import Path

from benchmarks.harness import scratch, timed
from segreplay.datasets.demo import write_demo


def python(*arguments: str | Path, store: Path | None = None, runs: int = 1) -> tuple[float, str]:
    """A process's seconds, and what it printed."""
    environment = os.environ | {"SEGREPLAY_STORE": str(store or scratch())}
    return timed(
        lambda: subprocess.check_output([sys.executable, *arguments], env=environment, text=True), runs
    )


def segreplay(*arguments: str | Path, store: Path | None = None, runs: int = 1) -> tuple[float, str]:
    return python("-m", "segreplay", *arguments, store=store, runs=runs)


def small_model() -> Path:
    """The default network, briefly trained on a few of the demo's pictures."""
    write_demo(folder := scratch(), size=0.15)
    segreplay("train", folder / "dataset", "-S", "train.frozen.base_iterations=100", "-o", folder / "model")
    return folder / "model"
