"""Print a model's IoU by class on a dataset's validation masks.
Classes are matched by name, and the pixels of those that the model lacks are skipped."""

from argparse import ArgumentParser, Namespace

from segreplay.cli.options import add_json, add_model, document, print_json

EXAMPLES = """examples:
  segreplay evaluate model dataset
  segreplay evaluate model VOC2012 --split val --json"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    add_model(parser)
    parser.add_argument("dataset", metavar="DATASET", help="a dataset with masks")
    parser.add_argument("--split", metavar="NAME", help="the split to score (default: the validation split)")
    add_json(parser)


def run(arguments: Namespace) -> None:
    from segreplay.api import evaluate
    from segreplay.evaluation.terminal import iou_table

    result = evaluate(arguments.model, arguments.dataset, split=arguments.split)
    if arguments.json:
        print_json(result)
    else:
        print(iou_table(result.iou, result.miou, result.images))
