"""The thesis's eight selectors as it writes them: loops over queries, candidates and classes.

This shares no code with the library. It starts from the photos' vectors, and does its own PCA and statistics.
"""

from collections import defaultdict

import numpy as np
import pyarrow as pa
from scipy.spatial.distance import cosine

from tests.replay.world import replayed

PAIRS = ("image_image", "image_text", "text_image", "text_text")
PROTOTYPES = ("prototype_image", "prototype_text", "pca_image", "pca_text")


def similarity(one, other):
    return 1 - cosine(one, other)


def results_by_query(crawl):
    results = defaultdict(list)
    for row in sorted(crawl.to_pylist(), key=lambda row: row["rank"]):
        if row["status"] == "ok":
            results[row["query"]].append(row)
    return results


def trial_table(trials):
    return pa.Table.from_pylist(
        [
            {**row, "class_id": class_id, "score": score, "threshold": threshold}
            for row, class_id, score, threshold in trials
        ]
    )


def assert_same(selection, table, replay):
    """The library's selection has the loop's trials, in the same order, and replays the same photos."""
    for name in ("query", "rank", "sha256", "class_id"):
        assert selection.candidates[name].to_pylist() == table[name].to_pylist(), name
    for name in ("score", "threshold"):
        np.testing.assert_allclose(selection.candidates[name], table[name], atol=2e-5)
    assert replayed(selection) == replay


class PlainSelector:
    """`value` is the threshold of a pair selector, or the n of the others."""

    def __init__(self, world, name, value):
        self.world, self.value = world, value
        self.kind, self.side = name.split("_")
        self.sources = defaultdict(list)
        for step in world.steps:
            for example in step.examples:
                self.sources[example.photo.sha256] += example.classes
        if self.kind == "pca":
            base = np.array([self.embed(e.photo.sha256, self.side) for e in world.steps[0].examples], float)
            self.centre = base.mean(axis=0)
            self.axes = np.linalg.svd(base - self.centre, full_matrices=False)[2][: world.pca_dimensions]
        self.prototypes = {
            class_id: self.statistics([e.photo.sha256 for e in step.examples if class_id in e.classes])
            for step in world.steps
            for class_id in range(step.n_old, len(step.classes))
        }

    def embed(self, key, side):
        return self.world.images[key] if side == "image" else self.world.texts[self.world.captions[key]]

    def vector(self, key):
        vector = self.embed(key, self.side)
        return self.axes @ (vector - self.centre) if self.kind == "pca" else vector

    def statistics(self, keys):
        vectors = [self.vector(key) for key in keys]
        prototype = np.mean(vectors, axis=0)
        similarities = [similarity(vector, prototype) for vector in vectors]
        return prototype, np.mean(similarities) + self.value * np.std(similarities)

    def trials(self, source, results):
        """The crawl row, class, score and threshold of each of a source image's results."""
        for row in results:
            vector = self.vector(row["sha256"])
            if self.kind in ("image", "text"):
                score, threshold = similarity(vector, self.embed(source, self.kind)), self.value
            for class_id in self.sources[source]:
                if self.kind in ("prototype", "pca"):
                    prototype, threshold = self.prototypes[class_id]
                    score = similarity(vector, prototype)
                yield row, class_id, score, threshold

    def select(self, results, per_class, seed):
        """Every trial, and the (class, photo) pairs to replay: each query's first accepted candidate."""
        trials, offers = [], []
        for source, classes in self.sources.items():
            first = None
            for trial in self.trials(source, results[self.world.captions[source]]):
                trials.append(trial)
                row, _, score, threshold = trial
                if first is None and score >= threshold:
                    first = row["sha256"]
            offers.append((classes, first))
        turns = np.random.default_rng(seed).permutation(len(offers))
        shuffled = [offers[index] for index in np.argsort(turns)]
        replay = {}
        for class_id in self.prototypes:
            count = 0
            for classes, key in shuffled:
                if count == per_class:
                    break
                if class_id in classes and key is not None and key not in replay:
                    replay[key] = class_id
                    count += 1
        return trials, [(class_id, key) for key, class_id in replay.items()]
