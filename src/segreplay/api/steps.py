"""The library calls that `train` and `add-class` share, each given its part of the settings."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa

from segreplay.api.choices import saved_settings
from segreplay.datasets.steps import StepData
from segreplay.model_folder import write_model
from segreplay.models.checkpoint import Checkpoint, save_checkpoint
from segreplay.params.settings import Settings
from segreplay.replay.memory import StepMemory
from segreplay.replay.new_classes import Fourier
from segreplay.replay.pca import Pca
from segreplay.replay.queries import plan_queries
from segreplay.replay.replay_set import ReplayImage
from segreplay.sources.crawl import crawl
from segreplay.store import Store


def search(
    memories: Sequence[StepMemory], step: StepData, blocked: np.ndarray, settings: Settings, store: Store
) -> pa.Table:
    """The crawl for stand-ins of the remembered steps, and for the step's own photos if it has only names."""
    plan = plan_queries(
        [memory.notes for memory in memories],
        [step],
        settings.method.queries if settings.replay_budget else "none",
        settings.method.pick,
        settings.replay.queries,
        settings.replay.new_classes.results,
    )
    return crawl(plan.queries, settings.source, blocked, store, plan.wanted_by)


def fit(
    step: StepData, replay: list[ReplayImage], previous: Checkpoint | None, settings: Settings, store: Store
) -> Checkpoint:
    from segreplay.training.step import train_step

    return train_step(
        step,
        replay,
        previous,
        model=settings.model,
        method=settings.method,
        train=settings.train,
        seed=settings.seed,
        store=store,
    )


def save_model(
    out: Path,
    checkpoint: Checkpoint,
    memories: Sequence[StepMemory],
    pca: Pca,
    blocked: np.ndarray,
    settings: Settings,
    fourier: Fourier,
) -> None:
    with TemporaryDirectory() as folder:
        weights = Path(folder) / "weights"
        save_checkpoint(weights, checkpoint)
        write_model(out, weights, memories, pca, blocked, saved_settings(settings), fourier)
