"""What the `segreplay` command does, as functions. Bad input raises `SegreplayError`."""

from segreplay.api.addition import Addition, add_class
from segreplay.api.masks import Predicted, predict
from segreplay.api.onnx_file import export
from segreplay.api.project import init
from segreplay.api.reports import report
from segreplay.api.scoring import Evaluation, evaluate
from segreplay.api.training import train
from segreplay.errors import SegreplayError

__all__ = [
    "Addition",
    "Evaluation",
    "Predicted",
    "SegreplayError",
    "add_class",
    "evaluate",
    "export",
    "init",
    "predict",
    "report",
    "train",
]
