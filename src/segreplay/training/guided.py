"""The `guided` method: CLIP shows where the tagged classes are, and the previous model labels the rest."""

from importlib.resources import files

import numpy as np
import torch
import torch.nn.functional as F
import yaml

from segreplay.models.clip import Clip
from segreplay.models.pixels import resample_labels
from segreplay.training.feed import Item, packed
from segreplay.training.labelling import predicted_labels
from segreplay.training.lesson import Lesson
from segreplay.training.recipe import Recipe


def guided_recipe(lesson: Lesson) -> Recipe:
    items = lesson.step_items()
    if lesson.previous is None:
        return Recipe(network=lesson.network(), step_items=items)
    old = lesson.old_network()
    replayed = [image.photo for image in lesson.replay]
    before = predicted_labels(old, [item.photo for item in items], lesson)
    new = [item.labels() for item in items if item.labels] or _located(items, before, lesson)
    merged = []
    for item, labels, previous in zip(items, new, before, strict=True):
        labels = resample_labels(labels, *previous().shape)
        merged.append(item._replace(labels=packed(np.where(labels == 0, previous(), labels))))
    replay = map(Item, replayed, predicted_labels(old, replayed, lesson))
    return Recipe(network=lesson.network(), step_items=merged, replay_items=list(replay))


def _located(items: list[Item], before: list, lesson: Lesson) -> list[np.ndarray]:
    words = yaml.safe_load((files(__package__) / "guidance.yaml").read_bytes())
    clip, classes = Clip(lesson.store), lesson.step.classes
    pairs = [(c, p) for c, info in enumerate(classes) if c for p in info.phrases]
    pairs += [(0, word) for word in words["background"]]
    texts = clip.texts([template.format(p) for _, p in pairs for template in words["templates"]])
    vectors = F.normalize(torch.from_numpy(texts).unflatten(0, (len(pairs), -1)).mean(1))
    owners = torch.tensor([c for c, _ in pairs])
    maps = clip.patches(lesson.train.guided.side)([item.photo for item in items])
    found = []
    for item, patches, previous in zip(items, maps, before, strict=True):
        scores = (torch.from_numpy(patches).float() @ vectors.T).permute(2, 0, 1)
        best = owners[F.interpolate(scores[None], previous().shape, mode="bilinear")[0].argmax(0)].numpy()
        found.append(np.where(np.isin(best, item.tags) & (best >= lesson.step.n_old), best, 0))
    return found
