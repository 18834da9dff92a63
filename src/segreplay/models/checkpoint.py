"""A trained model as one safetensors file: arrays and a JSON header, so loading runs no code."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from segreplay.datasets.classes import ClassInfo
from segreplay.errors import ModelError
from segreplay.files import atomic_path
from segreplay.params.model import ModelParams

FORMAT = 1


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
        "format": FORMAT,
        "classes": [asdict(info) for info in checkpoint.classes],
        "model": checkpoint.model.model_dump(mode="json"),
        "settings": checkpoint.settings,
    }
    arrays = {name: np.asarray(array, order="C") for name, array in checkpoint.tensors.items()}
    with atomic_path(path) as partial:
        partial.write_bytes(save(arrays, {"segreplay": json.dumps(header, sort_keys=True)}))


def load_checkpoint(path: Path) -> Checkpoint:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})["segreplay"])
            if header["format"] > FORMAT:
                raise ModelError(
                    f"{path}: has format {header['format']}, and this release reads up to {FORMAT}. "
                    "Upgrade segreplay."
                )
            return Checkpoint(
                tuple(ClassInfo(**info) for info in header["classes"]),
                TypeAdapter(ModelParams).validate_python(header["model"]),
                header["settings"],
                {name: file.get_tensor(name) for name in file.keys()},  # noqa: SIM118
            )
    except (OSError, SafetensorError, KeyError, ValueError) as error:
        raise ModelError(
            f"{path}: not a whole segreplay checkpoint ({error}). Copy it again, or train it again."
        ) from error
