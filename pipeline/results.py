"""Prints the last run's results, as `make run` ends."""

from segreplay import layout
from segreplay.evaluation.run import read_run
from segreplay.evaluation.terminal import results_table
from segreplay.params.settings import Settings


def main(settings: Settings) -> None:
    print(f"\n{results_table(read_run(layout.RECORD))}\n")
    print(f"The report is {layout.REPORT}, and the model is {layout.MODEL}.")
