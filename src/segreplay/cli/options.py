"""What several commands' arguments have in common."""

import json
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from dataclasses import asdict
from pathlib import Path
from typing import Any

PARTLY_DONE = 3


def document(parser: ArgumentParser, description: str | None, examples: str) -> None:
    parser.description, parser.epilog = description, examples
    parser.formatter_class = RawDescriptionHelpFormatter


def add_model(parser: ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="a model folder")


def add_output(parser: ArgumentParser, metavar: str, meaning: str) -> None:
    parser.add_argument("-o", "--out", type=Path, required=True, metavar=metavar, help=meaning)


def add_overrides(parser: ArgumentParser) -> None:
    parser.add_argument(
        "-S",
        "--set-param",
        dest="overrides",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a parameter, as for `dvc exp run`; may be repeated",
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON, for scripts")


def print_json(result: Any) -> None:
    print(json.dumps(asdict(result), indent=2))


def comma_list(text: str) -> list[str]:
    if not (names := [name.strip() for name in text.split(",") if name.strip()]):
        raise ValueError(text)
    return names
