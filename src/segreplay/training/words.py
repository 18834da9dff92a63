"""CLIP's likeness of photos and patches to the classes' words."""

from collections.abc import Sequence
from importlib.resources import files

import numpy as np
import torch
import torch.nn.functional as F
import yaml
from torch import Tensor

from segreplay.datasets.classes import ClassInfo
from segreplay.models.clip import Clip

SCALE = 100  # CLIP's own, which turns cosines into logits


class Words:
    """A class is as like a photo as the best of its phrases. Class 0 has the words for the background."""

    def __init__(self, classes: Sequence[ClassInfo], clip: Clip) -> None:
        guidance = yaml.safe_load((files(__package__) / "guidance.yaml").read_bytes())
        phrases = [info.phrases for info in classes[1:]]
        taken = {phrase.casefold() for own in phrases for phrase in own}  # a class may well be "tree"
        phrases.insert(0, tuple(word for word in guidance["background"] if word not in taken))
        templates = guidance["templates"]
        texts = [template.format(phrase) for own in phrases for phrase in own for template in templates]
        vectors = torch.from_numpy(clip.texts(texts)).unflatten(0, (-1, len(templates))).mean(1)
        self.vectors, self.counts = SCALE * F.normalize(vectors), [len(own) for own in phrases]

    def photos(self, vectors: np.ndarray) -> Tensor:
        """From (photos, 512) to (classes, photos) logits."""
        return self._best(self.vectors @ torch.from_numpy(vectors).T)

    def maps(self, patches: np.ndarray, grid: Sequence[int]) -> Tensor:
        """From (rows, columns, 512) to (classes, *grid) logits."""
        likeness = (torch.from_numpy(patches).float() @ self.vectors.T).permute(2, 0, 1)
        return self._best(F.interpolate(likeness[None], tuple(grid), mode="bilinear")[0].contiguous())

    def _best(self, likeness: Tensor) -> Tensor:
        return torch.stack([own.amax(0) for own in likeness.split(self.counts)])
