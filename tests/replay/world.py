"""A made-up scenario and web, as vectors alone, for the selection tests and the selection benchmark."""

from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import numpy as np
import pyarrow as pa

from segreplay.datasets.classes import BACKGROUND, ClassInfo
from segreplay.datasets.steps import Example, StepData
from segreplay.files import text_hash
from segreplay.images import Photo
from segreplay.models.clip import DIMENSIONS
from segreplay.params.overrides import load_params
from segreplay.params.settings import check_params
from segreplay.replay.columns import strings
from segreplay.replay.memory import remember
from segreplay.replay.pca import fit_pca
from segreplay.replay.selection import select_replay
from segreplay.replay.selectors import Captioner
from segreplay.replay.vectors import Keyed, Vectors
from segreplay.sources.table import CRAWL

DEFAULTS = check_params(load_params())


def default(key, **changes):
    return attrgetter(key)(DEFAULTS).model_copy(update=changes)


def keyed(vectors):
    matrix = np.array(list(vectors.values()), np.float32).reshape(-1, DIMENSIONS)
    return Keyed(strings(list(vectors)), matrix)


def example(name, *classes):
    return Example(name, Photo(Path(name), text_hash(name)), 8, 8, classes)


def step_of(number, n_old, n_classes, examples, supervision="tags", names=()):
    classes = (BACKGROUND, *map(ClassInfo, names or [f"class {index}" for index in range(1, n_classes)]))
    return StepData(number, classes, n_old, supervision, "overlapped", tuple(examples))


def crawl_row(query, rank, sha256, status="ok"):
    return {"query": query, "asked": query, "rank": rank, "url": sha256, "status": status, "sha256": sha256}


def replayed(selection):
    return [(row["class_id"], row["sha256"]) for row in selection.replay.to_pylist()]


@dataclass
class World:
    steps: list[StepData]
    captions: dict[str, str]  # by hash, of training and web photos alike
    images: dict[str, np.ndarray]  # by hash
    texts: dict[str, np.ndarray]  # by caption
    rows: list[dict]  # of the crawl
    pca_dimensions: int = 12

    @cached_property
    def vectors(self):
        return Vectors(keyed(self.images), keyed(self.texts))

    @cached_property
    def pca(self):
        return fit_pca(self.steps[0], self.captions, self.vectors, self.pca_dimensions)

    @cached_property
    def memories(self):
        return [remember(step, self.captions, self.vectors, self.pca) for step in self.steps]

    @cached_property
    def crawl(self):
        return pa.Table.from_pylist(self.rows, CRAWL)

    @cached_property
    def web(self):
        found = sorted({row["sha256"] for row in self.rows if row["status"] == "ok"})
        return Vectors(keyed({key: self.images[key] for key in found}), keyed({}))

    @cached_property
    def captioner(self):
        return Captioner(
            lambda rows: [self.captions[key] for key in rows["sha256"].to_pylist()], self.vectors.texts.of
        )

    def select(self, name="prototype_image", *, step=None, seed=0, selector=(), method=(), **replay):
        """The selection of `step`, by default the one after the last. Other arguments change defaults."""
        return select_replay(
            self.memories[:step],
            self.pca,
            self.crawl,
            self.web,
            self.captioner,
            selector=default("selector", name=name, **dict(selector)),
            replay=default("replay", **replay),
            method=default("method", **dict(method)),
            seed=seed,
        )


def flat_world(classes, results):
    """One step, from short vectors that stand for both a photo and its caption.

    `classes` lists each class's photos, of which the first finds that class's `results`. Results that are
    equal are one photo, and its hash is its vector as text.
    """
    world, examples = World([], {}, {}, {}, []), []

    def add(key, vector):
        world.captions[key] = key
        world.images[key] = world.texts[key] = np.pad(
            vector, (0, DIMENSIONS - len(vector))
        ) / np.hypot.reduce(vector)

    for class_id, (photos, found) in enumerate(zip(classes, results, strict=True), 1):
        own = [example(f"{class_id}/{index}", class_id) for index in range(len(photos))]
        for source, vector in zip(own, photos, strict=True):
            add(source.photo.sha256, vector)
        for rank, vector in enumerate(found):
            add(str(vector), vector)
            world.rows.append(crawl_row(own[0].photo.sha256, rank, str(vector)))
        examples += own
    world.steps.append(step_of(0, 1, 1 + len(classes), examples))
    return world


def random_world(seed, *, sizes=(3, 1, 2), images=20, results=6, web=150):
    """Steps of `sizes` classes and `images` photos each. Half of a query's results show its first class.

    As in real runs, photos have several classes, steps share photos, photos share captions, queries share
    results, and some results cannot be used.
    """
    rng = np.random.default_rng(seed)
    n_classes = 1 + sum(sizes)
    centres, shared = rng.standard_normal((2, n_classes, DIMENSIONS), np.float32)
    world = World([], {}, {}, {}, [])

    def vector(classes, side):
        # Likeness within and across the two sides is about CLIP's, so the thesis's thresholds divide it.
        meaning = centres[classes].mean(axis=0) + rng.uniform(0.3, 1.5) * rng.normal(size=DIMENSIONS)
        mixed = 1.2 * shared[side] + meaning
        return (mixed / np.linalg.norm(mixed)).astype(np.float32)

    def add(key, classes, caption):
        world.images[key], world.captions[key] = vector(classes, 0), caption
        if caption not in world.texts:
            world.texts[caption] = vector(classes, 1)

    shows = {class_id: [] for class_id in range(n_classes)}
    for index in range(web):
        key, class_id = text_hash("web", index), index % n_classes
        add(key, [class_id], f"web caption {index % (100 * n_classes)}")
        shows[class_id].append(key)

    asked, n_old = {}, 1
    for number, size in enumerate(sizes):
        examples = []
        for index in range(images):
            classes = sorted(
                {n_old + index % size, *rng.integers(n_old, n_old + size, rng.integers(2)).tolist()}
            )
            seen_before = number and index % 11 == 10
            examples.append(example(f"{0 if seen_before else number}/{index}", *classes))
            if not seen_before:
                caption = f"caption {number}/{index - (index % 11 == 5)}"
                add(examples[-1].photo.sha256, classes, caption)
                asked[caption] = classes[0]
        world.steps.append(step_of(number, n_old, n_old + size, examples))
        n_old += size

    asked |= {f"class {class_id}": class_id for class_id in range(1, n_classes)}
    for text, class_id in sorted(asked.items()):
        found = {}
        while len(found) < results:
            among = shows[class_id if rng.random() < 0.5 else rng.integers(n_classes)]
            found[among[rng.integers(len(among))]] = "gone" if rng.random() < 0.05 else "ok"
        world.rows += [crawl_row(text, rank, *result) for rank, result in enumerate(found.items())]
    return world
