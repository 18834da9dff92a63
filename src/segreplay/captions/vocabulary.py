"""The default captioner: a subject, perhaps a second object and perhaps a scene, ranked by CLIP."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

import numpy as np
import yaml

from segreplay.images import Photo
from segreplay.models.clip import Clip
from segreplay.store import Store

CLIP_SCALE = 100  # the logit scale that CLIP was trained with
MIN_SECOND = 0.05  # of the probability over all objects
MIN_SCENE = 0.2  # and over all scenes
BLOCK = 4096  # photos scored at once, which bounds memory


@dataclass(frozen=True)
class Vocabulary:
    objects: Sequence[str]
    families: np.ndarray  # (objects,) equal for objects that a caption never joins
    scenes: Sequence[str]

    def prompts(self) -> list[str]:
        return [f"a photo of {name}." for name in self.objects] + [
            f"a photo taken {scene}." for scene in self.scenes
        ]


def read_vocabulary() -> Vocabulary:
    words = yaml.load((files(__package__) / "vocabulary.yaml").read_bytes(), yaml.CSafeLoader)
    families = list(words["objects"].values())
    return Vocabulary(
        objects=[name for family in families for name in family],
        families=np.repeat(np.arange(len(families)), [len(family) for family in families]),
        scenes=words["scenes"],
    )


def vocabulary_captions(photos: Sequence[Photo], store: Store) -> list[str]:
    if not photos:
        return []
    clip, vocabulary = Clip(store), read_vocabulary()
    images, words = clip.images(photos), clip.texts(vocabulary.prompts())
    blocks = (images[start : start + BLOCK] for start in range(0, len(images), BLOCK))
    return [caption for block in blocks for caption in compose(block, words, vocabulary)]


def compose(images: np.ndarray, words: np.ndarray, vocabulary: Vocabulary) -> list[str]:
    """A caption for each unit row of `images`. `words` holds the unit vectors of `vocabulary.prompts()`."""
    objects, scenes = map(
        _softmax, np.split(CLIP_SCALE * images @ words.T, [len(vocabulary.objects)], axis=1)
    )
    subjects = objects.argmax(axis=1)
    others = np.where(vocabulary.families[subjects, None] == vocabulary.families, 0, objects)
    return [
        vocabulary.objects[subject]
        + (f" and {vocabulary.objects[other.argmax()]}" if other.max() >= MIN_SECOND else "")
        + (f" {vocabulary.scenes[scene.argmax()]}" if scene.max() >= MIN_SCENE else "")
        for subject, other, scene in zip(subjects, others, scenes, strict=True)
    ]


def _softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
