"""Class prototypes, and how closely a class's own images gather around its prototype."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np


class Prototypes(NamedTuple):
    """For each class, its mean vector, and the mean and deviation of its members' cosines to that."""

    vectors: np.ndarray  # (classes, width)
    mean: np.ndarray  # (classes,)
    std: np.ndarray  # (classes,), of the population


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows scaled to length 1. A zero row stays zero, so its cosine to anything is 0."""
    return vectors / np.maximum(np.sqrt(np.vecdot(vectors, vectors)), 1e-12)[..., None]


def class_prototypes(vectors: np.ndarray, members: Sequence[Sequence[int]]) -> Prototypes:
    """`members` lists each class's rows of `vectors`. A class without any gets zeros."""
    centres = np.zeros((len(members), vectors.shape[1]), np.float32)
    mean, std = np.zeros((2, len(members)), np.float32)
    for index, rows in enumerate(members):
        if rows:
            own = vectors[list(rows)].astype(float)
            centres[index] = centre = own.mean(axis=0)
            cosines = unit(own) @ unit(centre)
            mean[index], std[index] = cosines.mean(), cosines.std()
    return Prototypes(centres, mean, std)


def join_prototypes(parts: Iterable[Prototypes]) -> Prototypes:
    return Prototypes(*map(np.concatenate, zip(*parts, strict=True)))
