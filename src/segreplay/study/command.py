"""The study's command line."""

import argparse
import json
from dataclasses import asdict
from pathlib import Path

from segreplay.errors import SegreplayError

DESCRIPTION = """Run selectors x settings x seeds as DVC experiments, and compare each selector with `unfiltered`.
Run it again after an interruption, or with a larger grid: finished experiments are not repeated."""
EXAMPLES = """examples:
  %(prog)s --jobs 2
  %(prog)s --selectors prototype_image pca_image --n -1 0 1 --seeds 0 1
  %(prog)s -S dataset.root=/data/voc -S source.root=/data/web --labels /data/web-labels.csv \\
      --vary scenario '${presets.15-5}' '${presets.10-1}'"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.description, parser.epilog = DESCRIPTION, EXAMPLES
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    add = parser.add_argument
    add("--selectors", nargs="+", metavar="NAME", help="default: all")
    add(
        "--n", nargs="+", type=float, default=[], help="values of selector.n, for prototype and PCA selectors"
    )
    add("--thresholds", nargs="+", type=float, default=[], metavar="T", help="thresholds, for the others")
    add("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="SEED", help="default: 0 1 2")
    add("-S", "--set-param", action="append", default=[], metavar="KEY=VALUE", help="for every experiment")
    add(
        "--vary",
        nargs="+",
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="another axis of the grid; each value gets a table of its own",
    )
    add("-j", "--jobs", type=int, default=1, help="experiments to run at once (default: 1)")
    add(
        "--labels",
        type=Path,
        metavar="CSV",
        help="image,class: what source.root's photos show; adds precision",
    )
    add("--json", action="store_true", help="print every experiment's result in place of the tables")


def run(arguments: argparse.Namespace) -> None:
    from typing import get_args

    from segreplay.params.selector import SelectorName
    from segreplay.study.grid import build_grid
    from segreplay.study.study import run_study
    from segreplay.study.table import study_table

    if arguments.jobs < 1:
        raise SegreplayError(f"--jobs is {arguments.jobs}; use 1 or more.")
    axes = {key: values for key, *values in arguments.vary}
    if not all(axes.values()):
        raise SegreplayError(
            "--vary needs a key and then its values, such as --vary replay.per_class 20 100."
        )
    selectors = arguments.selectors or get_args(SelectorName)
    grid = build_grid(selectors, arguments.seeds, arguments.n, arguments.thresholds, axes)
    results, failed = run_study(Path(), grid, arguments.set_param, arguments.jobs, arguments.labels)
    print(
        json.dumps([asdict(result) for result in results], indent=2)
        if arguments.json
        else study_table(results)
    )
    if failed:
        log = next(iter(failed.values()))
        ending = "\n".join(log.read_text(encoding="utf-8", errors="replace").splitlines()[-5:])
        raise SegreplayError(
            f"{len(failed)} experiments failed; run again to retry them. {log} ends:\n{ending}"
        )
