"""DINOv2's patch features of photos."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from segreplay.images import Photo
from segreplay.models.photo_arrays import PhotoArrays
from segreplay.models.pixels import whole_photo
from segreplay.models.precision import asked_precision
from segreplay.store import Store

PATCH = 14
LAYERS = (8, 12)
LAYER_WIDTH = 384
CHANNELS = len(LAYERS) * LAYER_WIDTH


class Dino(PhotoArrays):
    """For each photo, (rows, columns, CHANNELS) float16, with its long side scaled to `side`."""

    def __init__(self, weights: str, side: int, store: Store) -> None:
        space = f"{weights.replace('/', '-')}-{side}-{asked_precision()}"
        super().__init__(space, "DINOv2", lambda: photo_encoder(weights, side), store)

    def features(self, photos: Sequence[Photo]) -> Iterator[np.ndarray]:
        return self(photos)


def photo_encoder(weights: str, side: int) -> Callable[[Photo], np.ndarray]:
    import torch

    from segreplay.models.devices import device
    from segreplay.models.dino_network import dino_network

    network = dino_network(weights)

    def encode(photo: Photo) -> np.ndarray:
        colours = torch.from_numpy(whole_photo(photo.path, side, PATCH)).to(device())
        return network(colours[None])[0].half().cpu().numpy()

    return encode
