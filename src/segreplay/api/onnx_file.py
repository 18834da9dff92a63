"""A model as one ONNX file that says how to use it."""

from pathlib import Path

from segreplay.api.places import StrPath, claim_file
from segreplay.model_folder import model_checkpoint
from segreplay.models.checkpoint import load_checkpoint


def export(model: StrPath, out: StrPath) -> dict[str, str]:
    """Write `out`, and return its metadata: the classes, and what to do before and after the model."""
    checkpoint = load_checkpoint(model_checkpoint(Path(model)))
    claim_file(Path(out), ".onnx")
    from segreplay.onnx_export import write_onnx

    return write_onnx(Path(out), checkpoint)
