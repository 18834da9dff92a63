"""A step's tagged photos, found on the web from its class names alone.

For a step k whose supervision is "names":

1. `plan_crawl` already asks for its classes' phrases, and `embed_candidates` embeds what comes back.
2. `step_from_names` gives the step its examples. Train on the result, and keep it with `write_step`.
3. Its memory is `remember(step, *describe_step(step, caption, store), pca)`.

Method `lfw` also needs the Fourier discriminator. Call `fit_fourier` once, while step 0's photos are at
hand, if `needs_fourier`; keep it with `write_fourier` (which takes {} for none) and pass it on.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from segreplay.array_file import read_arrays, write_arrays
from segreplay.captions.captioner import caption_photos
from segreplay.datasets.steps import Example, StepData
from segreplay.errors import ModelError, SourceError
from segreplay.images import Photo, photo_size
from segreplay.params.caption import CaptionParams
from segreplay.params.replay import FourierParams, NewClassParams
from segreplay.params.source import SourceParams
from segreplay.progress import say
from segreplay.replay.columns import strings, values
from segreplay.replay.replay_set import photos_of
from segreplay.replay.vectors import Vectors, usable
from segreplay.replay.zero_shot import class_confidence, mentions
from segreplay.store import Store

Fourier = dict[str, np.ndarray]  # the discriminator's weights; empty where none was trained


def step_from_names(
    step: StepData,
    crawl: pa.Table,
    web: Vectors,
    *,
    method_name: str,
    params: NewClassParams,
    source: SourceParams,
    caption: CaptionParams,
    store: Store,
    fourier: Fourier | None = None,
) -> StepData:
    """The step with web photos as its tagged examples. Its supervision stays "names"."""
    tags: dict[Photo, set[int]] = defaultdict(set)
    for class_id in range(step.n_old, len(step.classes)):
        info = step.classes[class_id]
        if method_name == "lfw":
            found = _photos_found(crawl, info.phrases[:1], params.results, source, store)
            kept = _tagged_by_lfw(found, class_id, step, fourier, params, caption, store)
            remedy = "add the synonyms that captions use"
        else:
            found = _photos_found(crawl, info.phrases, params.results, source, store)
            vectors = web.images.of([photo.sha256 for photo in found])
            confidence = class_confidence(vectors, class_id, step.classes, store)
            best_first = np.argsort(-confidence, kind="stable")
            kept = {found[row]: {class_id} for row in best_first if confidence[row] >= params.confidence}
            remedy = "lower replay.new_classes.confidence"
        if len(kept) < params.fewest:
            raise SourceError(
                f"Only {len(kept)} of the {len(found)} photos that the {source.name} source found for "
                f"{info.name!r} seem to show it, and replay.new_classes.fewest is {params.fewest}. "
                f"Give photos of it, use a plainer name or a larger source, or {remedy}."
            )
        say(f"{info.name}: learning from {min(len(kept), params.photos)} of the {len(found)} photos found.")
        for photo in list(kept)[: params.photos]:
            tags[photo] |= kept[photo]
    examples = tuple(
        Example(photo.sha256, photo, *photo_size(photo.path), tuple(sorted(classes)))
        for photo, classes in tags.items()
    )
    return replace(step, examples=examples)


def needs_fourier(method_name: str, supervision: str) -> bool:
    return method_name == "lfw" and supervision == "names"


def fit_fourier(
    base: StepData,
    captions: Mapping[str, str],
    crawl: pa.Table,
    params: FourierParams,
    source: SourceParams,
    seed: int,
    store: Store,
) -> Fourier:
    """Train on step 0's photos against the web photos that their captions found."""
    from segreplay.replay.fourier import train_discriminator

    dataset = [example.photo for example in base.examples]
    web = _photos_found(crawl, [captions[photo.sha256] for photo in dataset], len(crawl), source, store)
    if min(len(dataset), len(web)) < 2:
        raise SourceError(
            f"The Fourier discriminator needs 2 photos of each kind, and has {len(dataset)} of step 0 and "
            f"{len(web)} from {source.name}. Keep replay on and use more photos, or choose guided."
        )
    return train_discriminator(dataset, web, params, seed)


def write_fourier(path: Path, fourier: Fourier) -> None:
    write_arrays(path, "Fourier discriminator", fourier)


def read_fourier(path: Path) -> Fourier:
    return read_arrays(path, "Fourier discriminator")[0]


def _tagged_by_lfw(
    found: list[Photo],
    class_id: int,
    step: StepData,
    fourier: Fourier | None,
    params: NewClassParams,
    caption: CaptionParams,
    store: Store,
) -> dict[Photo, set[int]]:
    """The photos that pass for the dataset's and whose caption names the class, with its new classes."""
    if not fourier:
        raise ModelError(
            "To learn from a name, lfw needs a Fourier discriminator from step 0, and this model has none. "
            "Give photos of the class, or train step 0 again with `supervision: names`."
        )
    from segreplay.replay.fourier import dataset_probability

    def tagged(photos: list[Photo]) -> dict[Photo, set[int]]:
        new = range(step.n_old, len(step.classes))
        captions = zip(photos, caption_photos(photos, caption, store, web=True), strict=True)
        named = {photo: {c for c in new if mentions(text, step.classes[c])} for photo, text in captions}
        return {photo: classes for photo, classes in named.items() if class_id in classes}

    scores = dataset_probability(fourier, found) if found else np.empty(0)
    kept = tagged([photo for photo, p in zip(found, scores, strict=True) if p >= params.fourier.threshold])
    if len(kept) >= params.fewest:
        return kept
    say(f"{step.classes[class_id].name}: the Fourier discriminator left {len(kept)} photos; not using it.")
    return tagged(found)


def _photos_found(
    crawl: pa.Table, texts: Sequence[str], results: int, source: SourceParams, store: Store
) -> list[Photo]:
    """Each usable photo among these queries' first results once, in search order."""
    rows = usable(crawl.filter(pc.is_in(crawl["query"], strings(texts)))).sort_by("rank")
    photos = photos_of(rows.slice(0, np.searchsorted(values(rows["rank"]), results)), source, store)
    return list(dict.fromkeys(photos))
