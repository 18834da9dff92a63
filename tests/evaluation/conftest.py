"""A run of three steps, small enough to work out by hand."""

import numpy as np
import pyarrow as pa
import pytest
from PIL import Image

from segreplay.evaluation.record import record_run
from segreplay.evaluation.scores import Sample, Scores
from segreplay.evaluation.thumbnails import mask_thumbnail, photo_thumbnail
from segreplay.params.source import SourceParams
from segreplay.replay.replay_set import SELECTION

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'
CLASSES = ("background", "cat", "ghost", MARKUP, "dog")
CONFUSIONS = (
    [[90, 0, 0], [10, 40, 0], [0, 0, 0]],  # IoU 90, 80, absent
    [[90, 0, 0, 0], [0, 45, 0, 5], [0, 0, 0, 0], [0, 0, 0, 15]],  # 100, 90, absent, 75
    # 90, 60, absent, 50, 50
    [[90, 0, 0, 0, 0], [10, 30, 0, 0, 10], [0] * 5, [0, 0, 0, 10, 10], [0, 0, 0, 0, 20]],
)
CANDIDATES = (
    (1, 0.9, "kept"),
    (1, 0.8, "kept"),
    (1, 0.8, "duplicate"),
    (1, 0.7, "over_budget"),
    (1, 0.3, "rejected"),
    (3, 0.5, "topped_up"),
    (3, 0.1, "rejected"),
)


@pytest.fixture
def make_run(tmp_path, store):
    path = tmp_path / "web.jpg"
    Image.new("RGB", (400, 300), "teal").save(path)
    mask = mask_thumbnail(np.arange(-1, 5).reshape(2, 3), 5, 200)
    samples = (Sample(MARKUP, photo_thumbnail(path, 200), mask, mask),)
    scores = [Scores(CLASSES[: len(counts)], np.array(counts), 1, samples) for counts in CONFUSIONS]

    def make(steps=3, budget=2, scored=True, page="https://example.org/cat", skipped=()):
        credit = {"url": path.name, "title": MARKUP, "page": page, "author": MARKUP, "licence": "by"}
        rows = [
            {"class_id": class_id, "query": MARKUP, "rank": rank, "verdict": verdict, "sha256": "0", **credit}
            | ({"score": score, "threshold": 0.6} if scored else {})
            for rank, (class_id, score, verdict) in enumerate(CANDIDATES)
        ]
        selections = {1: SELECTION.empty_table(), 2: pa.Table.from_pylist(rows, SELECTION)}
        return record_run(
            {step: scores[step] for step in range(steps) if step not in skipped},
            {step: selections[step] for step in range(1, steps)},
            known=[3, 4, 5][:steps],
            budget=budget,
            settings={"seed": 0, "replay": {"per_class": budget}},
            source=SourceParams.model_construct(name="folder", root=tmp_path),
            store=store,
        )

    return make
