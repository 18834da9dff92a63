"""DeepLab's batches: augmented crops, decoded beside the training."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import torch

from segreplay.datasets.steps import IGNORE
from segreplay.images import read_photo
from segreplay.models.deeplab import colours_of, working_scale
from segreplay.params.model import DeepLabModel
from segreplay.training.augment import cut_labels, cut_photo, resized_crop, scaled_crop
from segreplay.training.feed import Batch, Draw, Item

_AHEAD = 2


@dataclass(frozen=True)
class PhotoFeed:
    items: Sequence[Item]
    model: DeepLabModel
    family: str

    def batches(self, draws: Iterable[Draw]) -> Iterator[Batch]:
        pending: deque[list[Future]] = deque()
        with ThreadPoolExecutor(torch.get_num_threads()) as pool:
            for draw in draws:
                pending.append([pool.submit(self._crop, *pair) for pair in zip(*draw, strict=True)])
                if len(pending) > _AHEAD:
                    yield _stacked(pending.popleft())
            yield from map(_stacked, pending)

    def _crop(self, index: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        item, rng, crop = self.items[index], np.random.default_rng(seed), self.model.crop_side(self.family)
        photo = read_photo(item.photo.path, at_least=2 * crop)
        if self.family == "a":
            window = resized_crop(*photo.size, crop, rng)
        else:
            window = scaled_crop(*photo.size, crop, rng, working_scale(self.model, "b", *photo.size))
        if item.labels is None:
            return cut_photo(photo, window, crop), np.full((crop, crop), IGNORE, np.int16)
        return cut_photo(photo, window, crop), cut_labels(item.labels(), photo.size, window, crop)


def _stacked(crops: list[Future]) -> Batch:
    pixels, labels = map(np.stack, zip(*(crop.result() for crop in crops), strict=True))
    colours = colours_of(pixels)
    return Batch(colours, torch.from_numpy(labels).to(colours.device).long(), colours)
