"""Download the photos of an earlier crawl into the store, check their hashes, and say which have gone."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from segreplay.cli.options import PARTLY_DONE, add_overrides, document

EXAMPLES = """examples:
  segreplay refetch data/crawl.parquet
  segreplay refetch attribution.csv -o photos > lost.txt"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    parser.add_argument(
        "table", type=Path, metavar="TABLE", help="a crawl's Parquet file, or an attribution CSV"
    )
    parser.add_argument("-o", "--out", type=Path, metavar="DIR", help="also copy the photos into this folder")
    add_overrides(parser)


def run(arguments: Namespace) -> None:
    from segreplay import layout
    from segreplay.api.places import in_project, open_store
    from segreplay.params.overrides import DEFAULTS, load_params
    from segreplay.params.source import SourceParams
    from segreplay.progress import say
    from segreplay.sources.refetch import refetch
    from segreplay.sources.shortfall import tally
    from segreplay.sources.table import Status

    params = load_params(arguments.overrides, layout.PARAMS if in_project() else DEFAULTS)
    rows = refetch(
        arguments.table, params.get("source", SourceParams), open_store(), arguments.out
    ).to_pylist()
    lost = [row for row in rows if row["status"] != Status.OK]
    for row in lost:
        print(f"{row['status']}: {row['url']} ({row['reason']})")
    say(f"{len(rows)} photos: {tally(rows)}.")
    if lost:
        sys.exit(PARTLY_DONE)
