"""The float32 network as an ONNX graph for photos of any shape."""

import json
import logging
import warnings
from pathlib import Path
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.files import atomic_path
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.deeplab import working_scale
from segreplay.models.dino import PATCH
from segreplay.models.predictor import plain_model
from segreplay.params.model import DeepLabModel

_PREPROCESSING = (
    "Turn the photo upright by its EXIF orientation, and convert it to RGB. Scale it by the smaller of "
    "{short_side:g} / its short side and {long_side:g} / its long side, rounding each side to the nearest "
    "positive multiple of {multiple}, with antialiased {filter} resampling. Divide by 255, and pass it as "
    "`colours`: float32, (1, 3, height, width). Subtract no mean."
)
_POSTPROCESSING = (
    "`mask` is (1, height, width): each input pixel's position in `classes`. For a mask at the photo's size, "
    "resize `logits`, (1, classes, rows, columns), to it bilinearly and take the argmax over the classes."
)


class Resize(NamedTuple):
    """How `Predictor` scales a photo for one model."""

    short_side: float
    long_side: float
    multiple: int
    filter: str


class _WithMask(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.network = plain_model(checkpoint)

    def forward(self, colours: Tensor) -> tuple[Tensor, Tensor]:
        logits = self.network(colours)
        return logits, F.interpolate(logits, colours.shape[2:], mode="bilinear").argmax(1)


def resize_rule(checkpoint: Checkpoint) -> Resize:
    model = checkpoint.model
    if not isinstance(model, DeepLabModel):
        return Resize(model.side, model.side, PATCH, "bicubic")
    # A square is scaled by its short side, and a thin strip by its long one.
    square, strip = (n * working_scale(model, checkpoint.settings["family"], n, 1) for n in (1, 1024))
    return Resize(square, strip, 1, "bilinear")


def write_onnx(path: Path, checkpoint: Checkpoint) -> dict[str, str]:
    resize = resize_rule(checkpoint)
    metadata = {
        "classes": json.dumps([info.name for info in checkpoint.classes], ensure_ascii=False),
        "resize": json.dumps(resize._asdict()),
        "preprocessing": _PREPROCESSING.format(**resize._asdict()),
        "postprocessing": _POSTPROCESSING,
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):  # about torch's own internals
        program = torch.onnx.export(
            _WithMask(checkpoint).eval(),
            (torch.zeros(1, 3, 112, 168),),
            input_names=["colours"],
            output_names=["logits", "mask"],
            dynamic_shapes=({2: "height", 3: "width"},),
            verbose=False,
        )
    assert program
    program.model.metadata_props.update(metadata)
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    with atomic_path(path) as partial:
        program.save(partial, external_data=False)
    return metadata
