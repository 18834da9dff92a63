"""Whether CLIP really finds a class in a photo, or only likes the photo better than others for that word."""

from collections.abc import Sequence

import numpy as np

from segreplay.captions.vocabulary import CLIP_SCALE, read_vocabulary
from segreplay.datasets.classes import ClassInfo
from segreplay.models.clip import Clip
from segreplay.store import Store


def class_confidence(
    images: np.ndarray, class_id: int, classes: Sequence[ClassInfo], store: Store
) -> np.ndarray:
    """For each unit image vector, the class's share of a softmax over all `classes` and general words."""
    own = [f"a photo of a {phrase}." for phrase in classes[class_id].phrases]
    others = [f"a photo of a {phrase}." for info in classes[1:] for phrase in info.phrases]
    prompts = list(dict.fromkeys([*own, *others, *read_vocabulary().prompts()]))
    logits = CLIP_SCALE * images @ Clip(store).texts(prompts).T
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights[:, : len(own)].sum(axis=1) / weights.sum(axis=1)
