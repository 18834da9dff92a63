"""Captions and vectors of photos that no earlier stage has described."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from segreplay.captions.captioner import caption_photos
from segreplay.datasets.steps import StepData
from segreplay.models.clip import Clip
from segreplay.params.caption import CaptionParams
from segreplay.params.source import SourceParams
from segreplay.replay.replay_set import photos_of
from segreplay.replay.selectors import Captioner
from segreplay.replay.vectors import Vectors, embed
from segreplay.store import Store


def web_captioner(source: SourceParams, params: CaptionParams, store: Store) -> Captioner:
    """Costs nothing until a selector asks."""

    def captions(rows: pa.Table) -> list[str]:
        return caption_photos(photos_of(rows, source, store), params, store, web=True)

    def vectors(texts: Sequence[str]) -> np.ndarray:
        return Clip(store).texts(texts)

    return Captioner(captions, vectors)


def describe_step(step: StepData, params: CaptionParams, store: Store) -> tuple[dict[str, str], Vectors]:
    """The `captions` and `vectors` that `fit_pca` and `remember` take, for this step's photos alone.

    The pipeline needs it for a step made by `step_from_names`, whose photos the caption stage never saw.
    """
    photos = [example.photo for example in step.examples]
    captions = caption_photos(photos, params, store, web=step.supervision == "names")
    by_hash = {photo.sha256: caption for photo, caption in zip(photos, captions, strict=True)}
    return by_hash, embed(photos, captions, store)
