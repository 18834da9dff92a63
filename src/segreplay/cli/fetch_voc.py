"""Download PASCAL VOC 2012 and SBD (3.4 GB), check them, unpack them and list the train_aug split.
After an interruption, run it again: it resumes."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from segreplay.cli.options import document

EXAMPLES = """examples:
  segreplay fetch-voc ~/datasets/voc
  segreplay fetch-voc ~/datasets/voc --sbd ~/Downloads/benchmark.tgz"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to keep the dataset")
    for name in ("voc", "sbd"):
        parser.add_argument(
            f"--{name}", metavar="URL_OR_FILE", help=f"a mirror or copy of {name.upper()}'s archive"
        )


def run(arguments: Namespace) -> None:
    from segreplay.datasets.fetch_voc import fetch_voc

    root = fetch_voc(arguments.folder, arguments.voc, arguments.sbd)
    print(f"Ready. Use it with -S dataset.root={root.absolute()}")
