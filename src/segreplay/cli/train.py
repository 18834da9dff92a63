"""Learn the first classes from a dataset with masks, and write a model folder.
The folder holds all that `add-class` needs, so the dataset may be deleted afterwards."""

from argparse import ArgumentParser, Namespace

from segreplay.cli.options import add_output, add_overrides, comma_list, document

EXAMPLES = """examples:
  segreplay train dataset -o model
  segreplay train VOC2012 --classes 'cat,dog,dining table' -o model
  segreplay train dataset -S 'model=${models.deeplabv3-r50}' -S seed=1 -o model"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    parser.add_argument("dataset", metavar="DATASET", help="VOC, COCO, CVAT, labelme, or images and masks")
    parser.add_argument(
        "--classes",
        type=comma_list,
        default=[],
        metavar="A,B,...",
        help="learn only these; the others count as background (default: all)",
    )
    add_output(parser, "MODEL", "the model folder to write; it must be new")
    add_overrides(parser)


def run(arguments: Namespace) -> None:
    from segreplay.api import train
    from segreplay.api.places import open_store

    names = train(arguments.dataset, arguments.out, classes=arguments.classes, overrides=arguments.overrides)
    print(f"Wrote {arguments.out}, which knows {', '.join(names)}.")
    print(
        f"The store, {open_store().root}, now holds features of these photos. The model does not need them."
    )
