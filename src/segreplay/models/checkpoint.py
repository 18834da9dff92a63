"""A trained model as one safetensors file: arrays and a JSON header, so loading runs no code."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from segreplay.array_file import read_arrays, write_arrays
from segreplay.datasets.classes import ClassInfo
from segreplay.params.model import ModelParams


@dataclass(frozen=True)
class Checkpoint:
    """`classes` are the channels, background first. The network's tensors are named `network.*`."""

    classes: tuple[ClassInfo, ...]
    model: ModelParams
    settings: dict[str, Any]
    tensors: dict[str, np.ndarray] = field(repr=False)

    def part(self, prefix: str) -> dict[str, np.ndarray]:
        """The tensors named `prefix.*`, without the prefix."""
        start = f"{prefix}."
        return {name[len(start) :]: array for name, array in self.tensors.items() if name.startswith(start)}


def save_checkpoint(path: Path, checkpoint: Checkpoint) -> None:
    header = {
        "classes": [asdict(info) for info in checkpoint.classes],
        "model": checkpoint.model.model_dump(mode="json"),
        "settings": checkpoint.settings,
    }
    write_arrays(path, "checkpoint", checkpoint.tensors, header)


def load_checkpoint(path: Path) -> Checkpoint:
    tensors, header = read_arrays(path, "checkpoint")
    classes = tuple(ClassInfo(**info) for info in header["classes"])
    return Checkpoint(
        classes, TypeAdapter(ModelParams).validate_python(header["model"]), header["settings"], tensors
    )
