"""Named arrays with a JSON header and a format version, in one safetensors file."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from segreplay.errors import ModelError
from segreplay.files import atomic_path

FORMAT = 1


def write_arrays(
    path: Path, kind: str, arrays: Mapping[str, np.ndarray], header: Mapping[str, Any] | None = None
) -> None:
    # One metadata key only: safetensors orders several at random, and DVC would see a changed file.
    metadata = {kind: json.dumps({"format": FORMAT, **(header or {})})}
    with atomic_path(path) as partial:
        partial.write_bytes(save({name: np.asarray(a, order="C") for name, a in arrays.items()}, metadata))


def read_arrays(path: Path, kind: str) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {})[kind])
            check_format(path, header.pop("format"), FORMAT)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
    except (SafetensorError, KeyError, ValueError) as error:
        raise ModelError(f"{path}: damaged, or not a {kind} file. Restore it, or make it again.") from error
    return arrays, header


def check_format(path: Path, found: int, known: int) -> None:
    if found > known:
        raise ModelError(
            f"{path}: has format {found}, and this segreplay reads up to format {known}. Upgrade segreplay."
        )
