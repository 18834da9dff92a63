"""Condensing a run's scores and selections into its record."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from segreplay.evaluation.acceptance import count_replay, galleries
from segreplay.evaluation.run import Prediction, Run
from segreplay.evaluation.scores import Scores
from segreplay.params.source import SourceParams
from segreplay.store import Store


def record_run(
    scores: Sequence[Scores],
    selections: Mapping[int, pa.Table],
    *,
    budget: int,
    settings: Mapping[str, Any],
    source: SourceParams,
    store: Store,
) -> Run:
    """`scores` holds every step's, in order, and `selections` each later step's SELECTION table.

    `budget` is the replay images wanted for each class, 0 without replay. `settings` may be nested; the
    page lists them, and puts first those in which compared runs differ.
    """
    first, last = scores[0], scores[-1]
    return Run(
        settings=dict(_flat(settings)),
        classes=list(last.classes),
        iou=[step.iou for step in scores],
        validation_images=last.images,
        predictions=[
            Prediction(id=new.id, photo=new.photo, truth=new.truth, before=old.predicted, after=new.predicted)
            for old, new in zip(first.samples, last.samples, strict=True)
        ],
        replay=[
            count
            for step, selection in sorted(selections.items() if budget else ())
            for count in count_replay(selection, step, len(scores[step - 1].classes), budget)
        ],
        galleries=galleries(selections[max(selections)], source, store) if selections and budget else [],
    )


def _flat(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", "unset" if value is None else str(value)
