"""A model folder: all that it takes to predict, and to learn further classes, without the old data.

model.json                 format version, classes, settings, and a checksum of each other file
weights.safetensors        the checkpoint
memory/stepK.safetensors   step K's captions, class lists, CLIP vectors and class statistics
pca.safetensors            the PCA selectors' projections
blocked.safetensors        fingerprints of the photos that must never be replayed
fourier.safetensors        LfW's domain discriminator; empty unless one was trained
"""

import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from pydantic import BaseModel, PositiveInt, ValidationError

from segreplay.array_file import check_format, read_arrays, write_arrays
from segreplay.datasets.classes import ClassInfo
from segreplay.errors import ModelError
from segreplay.files import file_hash, write_json
from segreplay.replay.memory import StepMemory, read_memory, write_memory
from segreplay.replay.new_classes import Fourier, read_fourier, write_fourier
from segreplay.replay.pca import Pca, read_pca, write_pca

FORMAT = 1
MANIFEST = "model.json"
WEIGHTS = "weights.safetensors"
PCA = "pca.safetensors"
BLOCKED = "blocked.safetensors"
FOURIER = "fourier.safetensors"


class _Version(BaseModel):
    format: int


class _Manifest(_Version):
    classes: list[str]
    steps: PositiveInt
    settings: dict[str, Any]
    sha256: dict[str, str]


@dataclass(frozen=True)
class ModelFolder:
    checkpoint: Path  # for load_checkpoint
    memories: tuple[StepMemory, ...]
    pca: Pca
    blocked: np.ndarray
    settings: dict[str, Any]
    fourier: Fourier

    @property
    def classes(self) -> tuple[ClassInfo, ...]:
        """Background first, in the order of the model's channels."""
        return self.memories[-1].notes.classes


def check_unused(folder: Path) -> None:
    """Refuse a place where writing would fail, or destroy something. Call it before long work too."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ModelError(f"{folder}: already exists, and is never overwritten. Remove it, or name another.")
    above = next(parent for parent in folder.resolve().parents if parent.exists())
    if not above.is_dir() or not os.access(above, os.W_OK):
        raise ModelError(f"{folder}: cannot be made, as {above} is not a writable folder. Name another.")


def write_model(
    folder: Path,
    checkpoint: Path,
    memories: Sequence[StepMemory],
    pca: Pca,
    blocked: np.ndarray,
    settings: Mapping[str, Any],
    fourier: Fourier | None = None,
) -> None:
    """The folder appears whole or not at all. `memories` covers every step; `settings` must suit JSON."""
    check_unused(folder)
    target = folder.resolve()
    partial = target.with_name(f".{uuid4().hex}.partial")
    partial.mkdir(parents=True)
    try:
        shutil.copyfile(checkpoint, partial / WEIGHTS)
        for number, memory in enumerate(memories):
            write_memory(partial / _memory_name(number), memory)
        write_pca(partial / PCA, pca)
        write_arrays(partial / BLOCKED, "fingerprints", {"blocked": np.unique(blocked, axis=0)})
        write_fourier(partial / FOURIER, fourier or {})
        manifest = _Manifest(
            format=FORMAT,
            classes=[info.name for info in memories[-1].notes.classes],
            steps=len(memories),
            settings=dict(settings),
            sha256={name: file_hash(partial / name) for name in _file_names(len(memories))},
        )
        write_json(partial / MANIFEST, manifest.model_dump(mode="json"))
        partial.rename(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def model_checkpoint(folder: Path) -> Path:
    """The checked path of the weights, which is all that prediction needs."""
    _check_files(folder, _read_manifest(folder), [WEIGHTS])
    return folder / WEIGHTS


def read_model(folder: Path) -> ModelFolder:
    manifest = _read_manifest(folder)
    _check_files(folder, manifest, _file_names(manifest.steps))
    return ModelFolder(
        checkpoint=folder / WEIGHTS,
        memories=tuple(read_memory(folder / _memory_name(number)) for number in range(manifest.steps)),
        pca=read_pca(folder / PCA),
        blocked=read_arrays(folder / BLOCKED, "fingerprints")[0]["blocked"],
        settings=manifest.settings,
        fourier=read_fourier(folder / FOURIER),
    )


def _memory_name(number: int) -> str:
    return f"memory/step{number}.safetensors"


def _file_names(steps: int) -> list[str]:
    return [WEIGHTS, PCA, BLOCKED, FOURIER, *map(_memory_name, range(steps))]


def _read_manifest(folder: Path) -> _Manifest:
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"not a model folder, as it has no {MANIFEST}" if folder.exists() else "no such folder"
        raise ModelError(
            f"{folder}: {cause}. Name a folder written by `segreplay train` or `segreplay add-class`, "
            "or a pipeline run's data/model."
        )
    content = path.read_bytes()
    try:
        check_format(path, _Version.model_validate_json(content).format, FORMAT)
        return _Manifest.model_validate_json(content)
    except ValidationError as error:
        raise ModelError(f"{path}: damaged, or not segreplay's. Copy the model folder again.") from error


def _check_files(folder: Path, manifest: _Manifest, names: Sequence[str]) -> None:
    for name in names:
        path = folder / name
        if not path.is_file() or file_hash(path) != manifest.sha256.get(name):
            cause = "damaged, or from another model" if path.exists() else "missing"
            raise ModelError(f"{path}: {cause}. Copy the whole model folder again.")
