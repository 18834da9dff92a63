"""Batches for the frozen model: a sparse grid of each photo's cached patches."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import torch
from PIL import Image

from segreplay.datasets.steps import IGNORE
from segreplay.images import read_photo
from segreplay.models.devices import compute_type
from segreplay.models.dino import CHANNELS, PATCH, Dino
from segreplay.models.pixels import resample_labels
from segreplay.params.frozen import FrozenModel, FrozenTraining
from segreplay.store import Store
from segreplay.training.feed import Batch, Draw, Item

CACHE_BYTES = 2 * 2**30  # what does not fit is read from the store again
_MASKS = 4096


class FeatureFeed:
    """Neighbouring patches are alike, so a few from each of many photos teach more than all from a few."""

    def __init__(
        self,
        items: Sequence[Item],
        model: FrozenModel,
        frozen: FrozenTraining,
        store: Store,
        colours: bool,
        dropout: float,
    ) -> None:
        self.items, self.grid, self.colours = items, frozen.grid, colours
        self.dino = Dino(model.weights, model.train_side, store)
        self.dino.prepare([item.photo for item in items])
        photo_bytes = (model.train_side // PATCH) ** 2 * CHANNELS * 2
        self._photo = lru_cache(CACHE_BYTES // photo_bytes)(self._read)
        # Drawing a number for each feature would take as long as the training, so photos share a table.
        kept = torch.rand(_MASKS + self.grid**2, CHANNELS, generator=torch.Generator().manual_seed(0))
        self.masks = ((kept >= dropout) / (1 - dropout)).to(compute_type()) if dropout else None

    def batches(self, draws: Iterable[Draw]) -> Iterator[Batch]:
        return map(self._batch, draws)

    def _batch(self, draw: Draw) -> Batch:
        size, grid = len(draw.indices), self.grid
        photos = [self._photo(index) for index in draw.indices.tolist()]
        shapes = np.array([photo[0].shape[:2] for photo in photos])
        # The grid covers the photo evenly, shifted by a fraction of its spacing that the seed gives.
        shifts = np.stack([draw.seeds % 1024, draw.seeds // 1024 % 1024], 1) / 1024
        lines = ((np.arange(grid) + shifts[:, :, None]) * shapes[:, :, None] / grid).astype(np.intp)
        places = (lines[:, 0, :, None] * shapes[:, 1, None, None] + lines[:, 1, None, :]).reshape(size, -1)
        features, labels, colours = (
            _gather(arrays, places).unflatten(1, (grid, grid)) for arrays in zip(*photos, strict=True)
        )
        features = features.float().to(compute_type())  # two vectorised steps beat the direct one
        if self.masks is not None:
            rows = (draw.seeds // 1024**2 % _MASKS)[:, None] + np.arange(grid**2)
            features *= self.masks.index_select(0, torch.from_numpy(rows.ravel())).view_as(features)
        return Batch(features.permute(0, 3, 1, 2), labels[..., 0].long(), colours.permute(0, 3, 1, 2) / 255)

    def _read(self, index: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Features, labels and colours: all (rows, columns, any)."""
        item = self.items[index]
        features = self.dino.load(item.photo)
        rows, columns = features.shape[:2]
        labels = item.labels() if item.labels else np.full((1, 1), IGNORE, np.int16)
        colours = np.zeros((rows, columns, 3), np.uint8)
        if self.colours:
            photo = read_photo(item.photo.path, at_least=rows)
            colours[:] = np.asarray(photo.resize((columns, rows), Image.Resampling.BOX))
        return features, resample_labels(labels, rows, columns)[..., None].astype(np.int16), colours


def _gather(arrays: Sequence[np.ndarray], places: np.ndarray) -> torch.Tensor:
    taken = np.empty((*places.shape, arrays[0].shape[2]), arrays[0].dtype)
    for array, where, out in zip(arrays, places, taken, strict=True):
        array.reshape(-1, array.shape[2]).take(where, 0, out, "clip")
    return torch.from_numpy(taken)
