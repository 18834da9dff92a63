"""Whether a photo shows a class: by CLIP's word for it against all others, or by the photo's caption."""

import re
from collections.abc import Sequence

import numpy as np

from segreplay.captions.vocabulary import CLIP_SCALE, read_vocabulary
from segreplay.datasets.classes import ClassInfo
from segreplay.models.clip import Clip
from segreplay.store import Store


def class_confidence(
    images: np.ndarray, class_id: int, classes: Sequence[ClassInfo], store: Store
) -> np.ndarray:
    """For each unit image vector, the class's share of a softmax over all `classes` and everyday objects.

    A search ranks photos for one word, so it has results even where nothing fits. Rival words tell when.
    """
    info = classes[class_id]
    own = [f"a {phrase}" for phrase in info.phrases]
    rivals = [f"a {phrase}" for other in classes[1:] for phrase in other.phrases]
    rivals += [name for name in read_vocabulary().objects if not mentions(name, info)]  # not "a steam train"
    words = Clip(store).texts([f"a photo of {name}." for name in dict.fromkeys(own + rivals)])
    logits = CLIP_SCALE * images @ words.T
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights[:, : len(own)].sum(axis=1) / weights.sum(axis=1)


def mentions(text: str, info: ClassInfo) -> bool:
    """Whether the text has the class's name or a synonym as whole words, singular or plural."""
    forms = [*info.phrases, *(phrase[:-1] + "ie" for phrase in info.phrases if phrase.endswith("y"))]
    return bool(re.search(rf"(?<!\w)({'|'.join(map(re.escape, forms))})(e?s)?(?!\w)", text, re.IGNORECASE))
