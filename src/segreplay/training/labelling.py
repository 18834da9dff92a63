"""Labels for replay photos, from a network that knows their classes."""

from collections.abc import Callable, Sequence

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
    read = _reader(photos, lesson)

    @torch.no_grad()
    def label(photo: Photo) -> LabelMap:
        inputs = read(photo).to(device())
        with autocast():
            logits = network(inputs).float()
        if isinstance(lesson.model, DeepLabModel):
            logits = resized(logits, inputs)
        best = logits[0].max(0).indices.cpu().numpy()
        return packed(np.where(best > 0, best + first_class - 1, 0))

    return map_shared(lambda share: [label(photo) for photo in progress(share, "labelling")], photos)


def _reader(photos: Sequence[Photo], lesson: Lesson) -> Callable[[Photo], Tensor]:
    """What the encoder reads for one whole photo."""
    model, family = lesson.model, lesson.family
    if isinstance(model, DeepLabModel):
        return lambda photo: whole_photo(read_photo(photo.path, 2 * model.crop_side(family)), model, family)
    dino = Dino(model.weights, model.train_side, lesson.store)
    dino.prepare(photos)
    return lambda photo: torch.from_numpy(dino.load(photo)).float().permute(2, 0, 1)[None]
