"""From photos to masks."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.images import Photo, photo_size, read_photo
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.deeplab import whole_photo
from segreplay.models.devices import autocast, device, map_on_cores
from segreplay.models.dino import Dino, photo_encoder
from segreplay.models.dino_network import DinoNetwork
from segreplay.models.network import Segmenter
from segreplay.params.model import DeepLabModel
from segreplay.store import Store


class Predictor:
    """With a store, the frozen model's features are kept there; without one, `Photo.sha256` is unused."""

    def __init__(self, checkpoint: Checkpoint, store: Store | None) -> None:
        self.model, self.settings, self.store = checkpoint.model, checkpoint.settings, store
        self.network = _network(checkpoint).to(device())

    def masks(self, photos: Sequence[Photo]) -> Iterator[np.ndarray]:
        """An (H, W) int16 mask for each upright photo. An unreadable one raises at its turn."""
        model = self.model
        if isinstance(model, DeepLabModel):
            family = self.settings["family"]

            def inputs(photo: Photo) -> Tensor:
                return whole_photo(read_photo(photo.path, 2 * model.crop_side(family)), model, family)
        else:
            if self.store:
                dino = Dino(model.weights, model.side, self.store)
                dino.prepare(photos)
            features = dino.load if self.store else photo_encoder(model.weights, model.side)

            def inputs(photo: Photo) -> Tensor:
                return torch.from_numpy(features(photo)).float().permute(2, 0, 1)[None]

        def mask(photo: Photo) -> np.ndarray:
            with autocast():
                logits = self.network(inputs(photo).to(device()))[0].float()
            return best_classes(logits, *photo_size(photo.path))

        return map_on_cores(mask, photos)


def _network(checkpoint: Checkpoint) -> Segmenter:
    network = Segmenter.of(checkpoint)
    if checkpoint.settings["protocol"] == "sequential_masked":
        # That protocol never trains the background, so it is never predicted either.
        network.classifier.get_parameter("bias").data[0] = -1e4
    return network


def best_classes(logits: Tensor, width: int, height: int) -> np.ndarray:
    """The argmax of (C, h, w) logits after bilinear upsampling, among the classes that win some cell.

    A photo holds few classes, so this does a fraction of the work, in the memory of two maps.
    """
    first, *others = logits.max(0).indices.unique().tolist()
    mask = np.full((height, width), first, np.int16)
    best = np.zeros((height, width), np.float32)
    for class_id in others:
        lead = F.interpolate((logits[class_id] - logits[first])[None, None], (height, width), mode="bilinear")
        upsampled = lead[0, 0].cpu().numpy()
        mask[upsampled > best] = class_id
        np.maximum(best, upsampled, out=best)
    return mask


class _FrozenModel(nn.Module):
    def __init__(self, weights: str, head: Segmenter) -> None:
        super().__init__()
        self.dino, self.head = DinoNetwork(weights), head

    def forward(self, colours: Tensor) -> Tensor:
        return self.head(self.dino(255 * colours.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))


def plain_model(checkpoint: Checkpoint) -> nn.Module:
    """In float32, from (1, 3, H, W) colours in [0, 1] to coarse logits. DINOv2 needs multiples of 14."""
    network = _network(checkpoint)
    if isinstance(checkpoint.model, DeepLabModel):
        return network
    return _FrozenModel(checkpoint.model.weights, network).eval()
