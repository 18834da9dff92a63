"""Print the results of pipeline runs, and write one self-contained HTML page with them side by side:
mIoU by step, IoU by class, predictions, and the replay photos that were accepted and rejected."""

from argparse import ArgumentParser, Namespace

from segreplay.cli.options import document

EXAMPLES = """examples:
  segreplay report
  segreplay report . no-replay -o compare.html
  segreplay report ../other-project saved/run.json"""


def add_arguments(parser: ArgumentParser) -> None:
    document(parser, __doc__, EXAMPLES)
    parser.add_argument(
        "runs",
        nargs="*",
        default=["."],
        metavar="RUN",
        help="a project folder, a run.json, or an experiment, branch or commit (default: the project here)",
    )
    parser.add_argument(
        "-o", "--out", default="report.html", metavar="FILE.html", help="default: %(default)s"
    )


def run(arguments: Namespace) -> None:
    from segreplay.api import report
    from segreplay.evaluation.terminal import comparison_table, results_table

    runs = report(arguments.runs, arguments.out)
    print(comparison_table(runs) if len(runs) > 1 else results_table(*runs.values()))
    print(f"\nWrote {arguments.out}.")
