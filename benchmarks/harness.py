"""What the benchmarks share: their options, a timer and a table."""

import atexit
import shutil
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from time import perf_counter

from segreplay.datasets.demo import write_demo


@dataclass
class Options:
    quick: bool
    real: tuple[Path, Path] | None  # --dataset and --web

    @property
    def dataset(self) -> Path:
        return self._folders[0]

    @property
    def web(self) -> Path:
        return self._folders[1]

    @cached_property
    def _folders(self) -> tuple[Path, Path]:
        if self.real:
            return self.real
        write_demo(demo := scratch())
        return demo / "dataset", demo / "web"


def options(description: str | None) -> Options:
    """Every benchmark takes the same arguments. The demo is drawn only if one of its folders is asked for."""
    parser = ArgumentParser(description=description)
    parser.add_argument("--dataset", type=Path, help="a dataset in the VOC layout; the demo's by default")
    parser.add_argument("--web", type=Path, help="a folder of other photos; the demo's by default")
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it works")
    given = parser.parse_args()
    if bool(given.dataset) != bool(given.web):
        parser.error("give both --dataset and --web, or neither")
    return Options(given.quick, (given.dataset.resolve(), given.web.resolve()) if given.dataset else None)


def scratch() -> Path:
    """An empty folder that is removed when the benchmark ends."""
    folder = Path(mkdtemp(prefix="segreplay-"))
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def timed[T](work: Callable[[], T], runs: int = 1) -> tuple[float, T]:
    """The median seconds, and the result."""
    seconds = []
    for _ in range(runs):
        start = perf_counter()
        result = work()
        seconds.append(perf_counter() - start)
    return median(seconds), result


def header(*columns: str) -> None:
    """Start a Markdown table."""
    print()
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
