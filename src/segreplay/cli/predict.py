"""Write a mask for each photo, at its size: a palette PNG whose values are class ids, named in legend.json.
A model with more than 254 classes gets 16-bit grey PNGs. Only files of an earlier `predict` are replaced."""

import sys
from argparse import ArgumentParser, Namespace

from segreplay.cli.options import PARTLY_DONE, add_model, add_output, document

EXAMPLES = """examples:
  segreplay predict model photos -o masks
  segreplay predict model street.jpg park.png --overlays -o masks"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    add_model(parser)
    parser.add_argument(
        "images", nargs="+", metavar="IMAGES", help="photos, or folders to search at any depth"
    )
    add_output(parser, "DIR", "the folder for the masks")
    parser.add_argument("--overlays", action="store_true", help="also write each photo with its mask on top")


def run(arguments: Namespace) -> None:
    from segreplay.api import predict
    from segreplay.progress import say

    result = predict(arguments.model, arguments.images, arguments.out, overlays=arguments.overlays)
    for fault in result.unreadable.values():
        say(f"error: {fault}")
    total = len(result.masks) + len(result.unreadable)
    print(f"Wrote masks for {len(result.masks)} of {total} photos to {arguments.out}.")
    if result.unreadable:
        sys.exit(PARTLY_DONE if result.masks else 1)
