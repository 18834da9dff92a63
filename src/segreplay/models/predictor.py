"""From photos to masks."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
import torch.nn.functional as F
from PIL.Image import Resampling
from torch import Tensor, nn

from segreplay.images import Photo, photo_size, read_photo
from segreplay.models import deeplab
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.devices import autocast, device, map_on_cores
from segreplay.models.dino import Dino, photo_encoder
from segreplay.models.dino_network import DinoNetwork
from segreplay.models.edges import CELLS, follow_edges
from segreplay.models.network import Segmenter
from segreplay.models.pixels import scaled_photo
from segreplay.params.frozen import FrozenModel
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
        segment = self._deeplab(model) if isinstance(model, DeepLabModel) else self._frozen(model, photos)
        return map_on_cores(segment, photos)

    def _deeplab(self, model: DeepLabModel) -> Callable[[Photo], np.ndarray]:
        family = self.settings["family"]

        def mask(photo: Photo) -> np.ndarray:
            colours = deeplab.whole_photo(read_photo(photo.path, 2 * model.crop_side(family)), model, family)
            return best_classes(*self._winners(colours), *photo_size(photo.path))

        return mask

    def _frozen(self, model: FrozenModel, photos: Sequence[Photo]) -> Callable[[Photo], np.ndarray]:
        if self.store:
            dino = Dino(model.weights, model.side, self.store)
            dino.prepare(photos)
        features = dino.load if self.store else photo_encoder(model.weights, model.side)

        def mask(photo: Photo) -> np.ndarray:
            patches = torch.from_numpy(features(photo)).float().permute(2, 0, 1)[None]
            classes, logits = self._winners(patches)
            if len(classes) > 1:
                pixels = scaled_photo(
                    photo.path, CELLS * logits.shape[1], CELLS * logits.shape[2], Resampling.BILINEAR
                )
                colours = torch.from_numpy(pixels).to(device()).permute(2, 0, 1).contiguous() / 255
                logits = follow_edges(logits[None], colours[None])[0]
            return best_classes(classes, logits, *photo_size(photo.path))

        return mask

    def _winners(self, inputs: Tensor) -> tuple[list[int], Tensor]:
        """The classes that win some cell, and their logits. A photo holds few, which spares most work."""
        with autocast():
            logits = self.network(inputs.to(device()))[0].float()
        classes = logits.max(0).indices.unique()
        return classes.tolist(), logits[classes]


def _network(checkpoint: Checkpoint) -> Segmenter:
    network = Segmenter.of(checkpoint)
    if checkpoint.settings["protocol"] == "sequential_masked":
        # That protocol never trains the background, so it is never predicted either.
        network.classifier.get_parameter("bias").data[0] = -1e4
    return network


def best_classes(classes: list[int], logits: Tensor, width: int, height: int) -> np.ndarray:
    """The argmax of the classes' (C, h, w) logits after bilinear upsampling, in the memory of two maps."""
    mask = np.full((height, width), classes[0], np.int16)
    best = np.zeros((height, width), np.float32)
    for class_id, own in zip(classes[1:], logits[1:], strict=True):
        lead = F.interpolate((own - logits[0])[None, None], (height, width), mode="bilinear")
        upsampled = lead[0, 0].cpu().numpy()
        mask[upsampled > best] = class_id
        np.maximum(best, upsampled, out=best)
    return mask


class _FrozenModel(nn.Module):
    def __init__(self, weights: str, head: Segmenter) -> None:
        super().__init__()
        self.dino, self.head = DinoNetwork(weights), head

    def forward(self, colours: Tensor) -> Tensor:
        logits = self.head(self.dino(255 * colours.permute(0, 2, 3, 1)).permute(0, 3, 1, 2))
        wins = (logits - logits.amax(1, keepdim=True)).amax((2, 3), keepdim=True) == 0
        cells = F.interpolate(
            colours, [CELLS * side for side in logits.shape[2:]], mode="bilinear", antialias=True
        )
        return follow_edges(logits.masked_fill(~wins, -1e4), cells)


def plain_model(checkpoint: Checkpoint) -> nn.Module:
    """In float32, from (1, 3, H, W) colours in [0, 1] to smaller logits. DINOv2 needs multiples of 14."""
    network = _network(checkpoint)
    if isinstance(checkpoint.model, DeepLabModel):
        return network
    return _FrozenModel(checkpoint.model.weights, network).eval()
