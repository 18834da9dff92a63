"""Write a DVC project: the pipeline, its parameters and a copy of the library, in a new git repository.
As written, it runs the drawn demo."""

import shlex
from argparse import ArgumentParser, Namespace

from segreplay.cli.options import document

EXAMPLES = """examples:
  segreplay init study && cd study && dvc repro"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    parser.add_argument("folder", metavar="DIR", help="a new or empty folder")


def run(arguments: Namespace) -> None:
    from segreplay.api import init

    init(arguments.folder)
    print(f"Wrote the project. To run the demo: cd {shlex.quote(arguments.folder)} && dvc repro")
