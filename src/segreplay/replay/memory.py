"""What outlives a step's images: captions, class lists, CLIP vectors and class statistics."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np

from segreplay.array_file import read_arrays, write_arrays
from segreplay.datasets.classes import ClassInfo
from segreplay.datasets.steps import StepData
from segreplay.replay.pca import Pca
from segreplay.replay.prototypes import Prototypes, class_prototypes
from segreplay.replay.vectors import Vectors

SPACES = ("image", "text", "pca_image", "pca_text")


@dataclass(frozen=True)
class StepNotes:
    """The part of a step's memory that is known before the crawl, with an entry for each image.

    `keys` are the first 16 digits of the photos' hashes, and tell when two steps saw the same one.
    `by_name` marks a step that was given class names only.
    """

    number: int
    classes: tuple[ClassInfo, ...]
    n_old: int
    by_name: bool
    keys: tuple[str, ...] = field(repr=False)
    captions: tuple[str, ...] = field(repr=False)
    labels: tuple[tuple[int, ...], ...] = field(repr=False)

    def members(self) -> dict[int, list[int]]:
        """The entries of each class that the step introduced."""
        rows = defaultdict(list)
        for row, labels in enumerate(self.labels):
            for class_id in labels:
                rows[class_id].append(row)
        return {class_id: rows[class_id] for class_id in range(self.n_old, len(self.classes))}


@dataclass(frozen=True)
class StepMemory:
    """`images` and `texts` have a row for each entry of `notes`; `prototypes` one for each new class."""

    notes: StepNotes
    images: np.ndarray = field(repr=False)
    texts: np.ndarray = field(repr=False)
    prototypes: dict[str, Prototypes] = field(repr=False)


def take_notes(step: StepData, captions: Mapping[str, str]) -> StepNotes:
    hashes = [example.photo.sha256 for example in step.examples]
    return StepNotes(
        number=step.number,
        classes=step.classes,
        n_old=step.n_old,
        by_name=step.supervision == "names",
        keys=tuple(key[:16] for key in hashes),
        captions=tuple(captions[key] for key in hashes),
        labels=tuple(example.classes for example in step.examples),
    )


def remember(step: StepData, captions: Mapping[str, str], vectors: Vectors, pca: Pca) -> StepMemory:
    """The memory of one step. `captions` and `vectors` may cover other photos too; they are not read."""
    notes = take_notes(step, captions)
    images = vectors.images.of([example.photo.sha256 for example in step.examples])
    texts = vectors.texts.of(notes.captions)
    members = list(notes.members().values())
    spaces = zip(SPACES, (images, texts, pca.image(images), pca.text(texts)), strict=True)
    return StepMemory(notes, images, texts, {name: class_prototypes(rows, members) for name, rows in spaces})


def write_memory(path: Path, memory: StepMemory) -> None:
    arrays = {"images": memory.images, "texts": memory.texts} | {
        f"{space}.{name}": array
        for space, prototypes in memory.prototypes.items()
        for name, array in prototypes._asdict().items()
    }
    header = {**vars(memory.notes), "classes": [asdict(info) for info in memory.notes.classes]}
    write_arrays(path, "replay memory", arrays, header)


def read_memory(path: Path) -> StepMemory:
    arrays, header = read_arrays(path, "replay memory")
    header |= {
        "classes": tuple(ClassInfo(**info) for info in header["classes"]),
        "keys": tuple(header["keys"]),
        "captions": tuple(header["captions"]),
        "labels": tuple(map(tuple, header["labels"])),
    }
    prototypes = {
        space: Prototypes(*(arrays[f"{space}.{name}"] for name in Prototypes._fields)) for space in SPACES
    }
    return StepMemory(StepNotes(**header), arrays["images"], arrays["texts"], prototypes)
