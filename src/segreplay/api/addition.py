"""One more class for a model, from the model folder alone."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from segreplay.api.choices import WEB_SOURCES, later_settings
from segreplay.api.places import StrPath, claim_folder, open_store
from segreplay.api.steps import fit, save_model, search
from segreplay.datasets.class_list import class_ids
from segreplay.datasets.classes import ClassInfo, class_info, name_key
from segreplay.datasets.prepare import tagged_step
from segreplay.datasets.steps import StepData
from segreplay.errors import ModelError, SourceError
from segreplay.evaluation.drift import ASIDE, Drift, measure_drift, set_aside
from segreplay.model_folder import ModelFolder, read_model
from segreplay.models.checkpoint import Checkpoint, load_checkpoint
from segreplay.params.settings import Settings
from segreplay.replay.memory import remember
from segreplay.replay.new_classes import step_from_names
from segreplay.replay.replay_set import replay_images
from segreplay.replay.selection import select_replay
from segreplay.replay.vectors import Vectors, embed_candidates, is_usable
from segreplay.replay.web_captions import describe_step, web_captioner
from segreplay.sources.attribution import write_attribution
from segreplay.sources.crawl import check_source
from segreplay.sources.fingerprints import fingerprints
from segreplay.store import Store

_CREDITS = "attribution"


@dataclass(frozen=True)
class Addition:
    name: str
    photos: int  # of the new class
    replayed: int  # stand-ins for the old classes that training saw
    drift: tuple[Drift, ...]  # one for each old class; none without replay


def add_class(
    model: StrPath,
    name: str,
    out: StrPath,
    *,
    images: StrPath | None = None,
    source: StrPath | None = None,
    synonyms: Sequence[str] = (),
    overrides: Iterable[str] = (),
    store: StrPath | None = None,
) -> Addition:
    """Learn `name` from the photos in `images`, or else from those that the source finds for it.

    `source` is "wikimedia", "flickr" or a folder of photos; by default, the one that the model last used.
    `overrides` change the model's own parameters, each as `KEY=VALUE`.
    """
    model, out, cache = Path(model), Path(out), open_store(store)
    old = read_model(model)
    settings = later_settings(old.settings, None if source is None else os.fspath(source), overrides)
    before, new = load_checkpoint(old.checkpoint), _new_class(name, synonyms, old)
    _check_learns_from_tags(model, before, settings)
    claim_folder(out, model)
    if settings.replay_budget or images is None:
        _check_source(settings, source)
    if images is None:
        step = StepData(len(old.memories), (*old.classes, new), len(old.classes), "names", "overlapped", ())
    else:
        step = tagged_step(Path(images), old.classes, new, len(old.memories))
    blocked = np.concatenate([old.blocked, fingerprints([one.photo for one in step.examples], cache)])

    found = search(old.memories, step, blocked, settings, cache)
    web = embed_candidates(found, settings.source, cache)
    if images is None:
        step = step_from_names(
            step,
            found,
            web,
            method_name=settings.method.name,
            params=settings.replay.new_classes,
            source=settings.source,
            caption=settings.caption,
            store=cache,
            fourier=old.fourier,
        )
    memory = remember(step, *describe_step(step, settings.caption, cache), old.pca)
    own = {example.photo.sha256 for example in step.examples}
    selected = replay_images(_select(old, found, web, settings, cache), settings.source, cache)
    replay, aside = set_aside(
        [one for one in selected if one.photo.sha256 not in own], settings.replay_budget
    )

    after = fit(step, replay, before, settings, cache)
    drift = measure_drift(before, after, [one.photo for one in aside], cache) if aside else ()
    save_model(out, after, [*old.memories, memory], old.pca, blocked, settings, old.fourier)
    _write_credits(model, out, step.number, found, own | {one.photo.sha256 for one in replay})
    return Addition(new.name, len(step.examples), len(replay), drift)


def _new_class(name: str, synonyms: Sequence[str], old: ModelFolder) -> ClassInfo:
    if not name_key(name):
        raise ModelError("The new class has no name. Give one in plain English, such as `traffic cone`.")
    if name_key(name) in class_ids(old.classes):
        known = ", ".join(info.name for info in old.classes)
        raise ModelError(f"{name}: the name is taken. The model has {known}. Name a class that is new to it.")
    usual = class_info(name)
    return ClassInfo(usual.name, (*synonyms, *usual.synonyms))


def _check_learns_from_tags(model: Path, before: Checkpoint, settings: Settings) -> None:
    if settings.method.supervision == "masks":
        raise ModelError(
            f"The method {settings.method.name} learns new classes from masks, and add-class has none. "
            "Choose another with -S 'method=${methods.guided}'."
        )
    if before.settings["protocol"] == "sequential_masked":
        raise ModelError(
            f"{model}: was trained as sequential_masked, so it has no background, which learning without "
            "masks needs. Train it with another protocol."
        )


def _check_source(settings: Settings, asked: StrPath | None) -> None:
    # No web source is ever assumed: its queries are captions of the user's photos.
    if settings.source.name == "folder" and not settings.source.root.is_dir():
        cause = "This model remembers no source that is here" if asked is None else f"{asked}: no such folder"
        raise SourceError(
            f"{cause}. Say where to find photos that stand in for the old classes: "
            f"--source {', --source '.join(WEB_SOURCES)} or --source FOLDER."
        )
    check_source(settings.source)


def _select(old: ModelFolder, found: pa.Table, web: Vectors, settings: Settings, store: Store) -> pa.Table:
    """The replay set, with a few more for each class than training needs."""
    budget = settings.replay_budget and settings.replay_budget + ASIDE
    return select_replay(
        old.memories,
        old.pca,
        found,
        web,
        web_captioner(settings.source, settings.caption, store),
        selector=settings.selector,
        replay=settings.replay.model_copy(update={"per_class": budget}),
        method=settings.method,
        seed=settings.seed,
    ).replay


def _write_credits(model: Path, out: Path, step: int, found: pa.Table, used: set[str]) -> None:
    if (model / _CREDITS).is_dir():
        shutil.copytree(model / _CREDITS, out / _CREDITS)
    found = found.filter(is_usable(found))
    rows = [row for row, sha256 in enumerate(found["sha256"].to_pylist()) if sha256 in used]
    if rows:
        write_attribution(out / _CREDITS / f"step{step}.csv", found.take(rows))
