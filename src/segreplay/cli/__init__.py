"""The `segreplay` command. A command's module imports the library only in `run`, so that help is instant."""

import argparse
import gc
from collections.abc import Sequence

from segreplay.cli import (
    add_class,
    evaluate,
    export,
    fetch_voc,
    init,
    predict,
    refetch,
    report,
    store,
    study,
    train,
)
from segreplay.cli.options import document
from segreplay.errors import plain_errors

COMMANDS = {
    "train": (train, "learn the first classes from masks, and write a model folder"),
    "add-class": (add_class, "teach a model one more class, from photos or from its name"),
    "predict": (predict, "write a mask for each photo"),
    "evaluate": (evaluate, "print a model's IoU by class"),
    "export": (export, "write a model as ONNX"),
    "init": (init, "write a DVC project, for experiments"),
    "report": (report, "write an HTML page about one run, or several side by side"),
    "study": (study, "compare selectors over settings and seeds"),
    "fetch-voc": (fetch_voc, "download PASCAL VOC 2012 and SBD"),
    "refetch": (refetch, "download the photos of an earlier crawl"),
    "store": (store, "show the size of the store, or prune it"),
}
EPILOG = """examples:
  segreplay train dataset -o model
  segreplay add-class model sofa --source wikimedia -o model2
  segreplay predict model2 photos -o masks
  segreplay add-class --help

exit status:
  0 done; 1 bad input or a failure; 2 bad arguments; 3 done but for some photos; 130 interrupted"""


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"segreplay {version('segreplay')}")
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="segreplay")
    document(
        parser, "Teach a segmentation model new classes, without masks and without the old data.", EPILOG
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, (module, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        command.set_defaults(run=module.run)
        module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    gc.set_threshold(100_000)  # collecting among the objects that torch's import makes only delays it
    with plain_errors():
        arguments.run(arguments)
