"""The stages' names, and how each one starts."""

from importlib import import_module

from segreplay.captions.wordnet_files import wordnet_folder
from segreplay.errors import SegreplayError
from segreplay.params.base import ParamsFile
from segreplay.params.combination import effective_selector
from segreplay.params.settings import check_params

STAGES = (
    "code", "demo", "inputs", "prepare", "caption", "crawl", "embed", "names",
    "pca", "stats", "select", "train", "evaluate", "model", "report",
)  # fmt: skip
COMMANDS = ("mend", "results", "runner")


def run_stage(name: str = "", *arguments: str) -> None:
    if name not in STAGES + COMMANDS:
        raise SegreplayError(f"There is no stage {name!r}; choose from {', '.join(STAGES + COMMANDS)}.")
    # DVC may begin at any stage, so each one refuses a bad parameter, even one meant for a later stage.
    settings = check_params(ParamsFile())
    if effective_selector(settings.method, settings.selector).name == "wordnet":
        wordnet_folder()
    import_module(f"pipeline.{name}").main(settings, *arguments)
