"""Condensing a run's scores and selections into its record."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from segreplay.evaluation.acceptance import count_replay, galleries
from segreplay.evaluation.run import Prediction, Run
from segreplay.evaluation.scores import Scores
from segreplay.params.source import SourceParams
from segreplay.sources.attribution import FLICKR_NOTICE
from segreplay.store import Store


def record_run(
    scores: Mapping[int, Scores],
    selections: Mapping[int, pa.Table],
    *,
    known: Sequence[int],
    budget: int,
    settings: Mapping[str, Any],
    source: SourceParams,
    store: Store,
) -> Run:
    """`scores` holds at least the first and the last step's, and `selections` each later step's SELECTION.

    `known` counts the classes after each step, with the background. `budget` is the replay images wanted
    for each class, 0 without replay. `settings` may be nested; the page lists them, and puts first those
    in which compared runs differ.
    """
    first, last = scores[0], scores[len(known) - 1]
    return Run(
        settings=dict(_flat(settings)),
        classes=list(last.classes),
        known=list(known),
        iou={step: scores[step].iou for step in sorted(scores)},
        validation_images=last.images,
        predictions=[
            Prediction(id=new.id, photo=new.photo, truth=new.truth, before=old.predicted, after=new.predicted)
            for old, new in zip(first.samples, last.samples, strict=True)
        ],
        replay=[
            count
            for step, selection in sorted(selections.items() if budget else ())
            for count in count_replay(selection, step, known[step - 1], budget)
        ],
        galleries=galleries(selections[max(selections)], source, store) if selections and budget else [],
        notice=FLICKR_NOTICE if source.name == "flickr" else None,
    )


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
