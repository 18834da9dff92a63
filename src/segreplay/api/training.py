"""Step 0, from a dataset with masks to a model folder."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from segreplay.api.choices import base_settings
from segreplay.api.places import StrPath, claim_folder, open_store
from segreplay.api.steps import fit, save_model, search
from segreplay.datasets.prepare import prepare
from segreplay.replay.memory import remember
from segreplay.replay.new_classes import Fourier, fit_fourier, needs_fourier
from segreplay.replay.pca import fit_pca
from segreplay.replay.web_captions import describe_step
from segreplay.sources.fingerprints import fingerprints


def train(
    dataset: StrPath,
    out: StrPath,
    *,
    classes: Sequence[str] = (),
    overrides: Iterable[str] = (),
    store: StrPath | None = None,
) -> tuple[str, ...]:
    """Learn `classes`, or all of the dataset's, and write the model folder `out`. Returns the classes.

    `overrides` change the default parameters, each as `KEY=VALUE`.
    """
    settings, cache = base_settings(Path(dataset), classes, overrides), open_store(store)
    claim_folder(Path(out))
    (step,), validation, _ = prepare(settings.dataset, settings.scenario, "masks", cache)
    blocked = fingerprints([example.photo for example in step.examples + validation.examples], cache)

    captions, vectors = describe_step(step, settings.caption, cache)
    pca = fit_pca(step, captions, vectors, settings.replay.pca_dimensions)
    memory = remember(step, captions, vectors, pca)
    fourier: Fourier = {}
    if needs_fourier(settings.method.name, settings.supervision):
        found = search([memory], step, blocked, settings, cache)
        params = settings.replay.new_classes.fourier
        fourier = fit_fourier(step, captions, found, params, settings.source, settings.seed, cache)

    checkpoint = fit(step, [], None, settings, cache)
    save_model(Path(out), checkpoint, [memory], pca, blocked, settings, fourier)
    return tuple(info.name for info in step.classes[1:])
