"""Run selectors x settings x seeds as DVC experiments, and compare each row with the first.
Run it again after an interruption, or with a larger grid: finished experiments are not repeated."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from segreplay.cli.options import document
from segreplay.errors import SegreplayError

EXAMPLES = """examples:
  segreplay study --jobs 2
  segreplay study --selectors prototype_image=-1,0,1 image_image=0.6 wordnet --seeds 0 1
  segreplay study -S dataset.root=/data/voc -S source.root=/data/web --labels /data/labels.csv \\
      --vary scenario '${presets.15-5}' '${presets.10-1}'
  segreplay study --row --row replay.per_class=0 --row 'method=${methods.mib}'"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    add = parser.add_argument
    add(
        "--selectors",
        nargs="+",
        metavar="NAME[=V,V]",
        help="rows after `unfiltered`, with values of n or of the threshold (default without --row: all)",
    )
    add(
        "--row",
        nargs="*",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a row with these changes, or with none; repeat it for more rows",
    )
    add(
        "--vary",
        nargs="+",
        action="append",
        default=[],
        metavar=("KEY", "VALUE"),
        help="a table for each value",
    )
    add("--seeds", nargs="+", type=int, default=[0, 1, 2], metavar="SEED", help="default: 0 1 2")
    add("-S", "--set-param", action="append", default=[], metavar="KEY=VALUE", help="for every experiment")
    add("-j", "--jobs", type=int, default=1, help="experiments to run at once (default: 1)")
    add(
        "--labels",
        type=Path,
        metavar="CSV",
        help="image,class: what the source's photos show; adds precision",
    )
    add("--json", action="store_true", help="print every experiment's result in place of the tables")


def run(arguments: Namespace) -> None:
    from typing import get_args

    from segreplay.params.selector import SelectorName
    from segreplay.study.grid import build_grid, override_row, selector_rows
    from segreplay.study.study import run_study
    from segreplay.study.table import study_records, study_table

    if arguments.jobs < 1:
        raise SegreplayError(f"--jobs is {arguments.jobs}; use 1 or more.")
    if any(len(axis) < 2 for axis in arguments.vary):
        raise SegreplayError(
            "--vary needs a key and then its values, such as --vary replay.per_class 20 100."
        )
    rows = list(map(override_row, arguments.row))
    if arguments.selectors or not rows:
        rows = selector_rows(arguments.selectors or get_args(SelectorName)) + rows
    grid = build_grid(rows, arguments.seeds, arguments.vary)
    results = run_study(Path(), grid, arguments.set_param, arguments.jobs, arguments.labels)
    print(json.dumps(study_records(results), indent=2) if arguments.json else study_table(results))
    if failed := sum(result.miou is None for result in results):
        raise SegreplayError(f"{failed} of {len(results)} experiments failed. Run this again to retry them.")
