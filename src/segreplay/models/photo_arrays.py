"""An array for each photo, computed once and then read from the store's files."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from segreplay.distributed import map_shared
from segreplay.images import Photo
from segreplay.progress import progress
from segreplay.store import Store


class PhotoArrays:
    """`encoder` loads a model and returns its function. It is called only if a photo is missing."""

    def __init__(
        self, space: str, label: str, encoder: Callable[[], Callable[[Photo], np.ndarray]], store: Store
    ) -> None:
        self.space, self.label, self.encoder, self.store = space, label, encoder, store

    def prepare(self, photos: Sequence[Photo]) -> None:
        """Compute what the store lacks. torchrun's processes share the work, and must share the store."""
        map_shared(self._prepare, list({photo.sha256: photo for photo in photos}.values()))

    def load(self, photo: Photo) -> np.ndarray:
        return self.store.load_array(self.space, photo.sha256)

    def __call__(self, photos: Sequence[Photo]) -> Iterator[np.ndarray]:
        self.prepare(photos)
        return map(self.load, photos)

    def _prepare(self, photos: Sequence[Photo]) -> list[None]:
        missing = [photo for photo in photos if not self.store.path(self.space, photo.sha256).exists()]
        if missing:
            from segreplay.models.devices import map_on_cores

            arrays = progress(map_on_cores(self.encoder(), missing), self.label, len(missing))
            for array, photo in zip(arrays, missing, strict=True):
                self.store.save_array(self.space, photo.sha256, array)
        return [None] * len(photos)
