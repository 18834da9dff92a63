"""Labels for replay photos, from a network that knows their classes."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from segreplay.distributed import map_shared
from segreplay.images import Photo, read_photo
from segreplay.models.deeplab import whole_photo
from segreplay.models.devices import autocast, device
from segreplay.models.dino import Dino
from segreplay.models.network import Segmenter
from segreplay.params.model import DeepLabModel
from segreplay.progress import progress
from segreplay.training.feed import LabelMap, packed
from segreplay.training.lesson import Lesson
from segreplay.training.recipe import resized


def predicted_labels(
    network: Segmenter, photos: Sequence[Photo], lesson: Lesson, first_class: int = 1
) -> list[LabelMap]:
    """The network's argmax over each whole photo. Its channel 1 stands for `first_class`, and so on."""
    model = lesson.model
    if not isinstance(model, DeepLabModel):
        Dino(model.weights, model.train_side, lesson.store).prepare(photos)

    @torch.no_grad()
    def label(inputs: Tensor) -> LabelMap:
        with autocast():
            logits = network(inputs.to(device())).float()
        if isinstance(model, DeepLabModel):
            logits = resized(logits, inputs)
        best = logits[0].max(0).indices.cpu().numpy()
        return packed(np.where(best > 0, best + first_class - 1, 0))

    def label_share(share: Sequence[Photo]) -> list[LabelMap]:
        return [label(inputs) for inputs in progress(_whole(share, lesson), "labelling", len(share))]

    return map_shared(label_share, photos)


def _whole(photos: Sequence[Photo], lesson: Lesson) -> Iterator[Tensor]:
    model = lesson.model
    if isinstance(model, DeepLabModel):
        at_least = 2 * model.crop_side(lesson.family)
        return (whole_photo(read_photo(photo.path, at_least), model, lesson.family) for photo in photos)
    features = Dino(model.weights, model.train_side, lesson.store).features(photos)
    return (torch.tensor(grid, dtype=torch.float32).permute(2, 0, 1)[None] for grid in features)
