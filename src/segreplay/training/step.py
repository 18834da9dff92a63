"""One step of learning: from the previous checkpoint and the step's data to the next checkpoint."""

import torch

from segreplay.datasets.steps import StepData
from segreplay.distributed import join, world_size
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.network import named_arrays
from segreplay.params.method import MethodParams
from segreplay.params.model import DeepLabModel, ModelParams
from segreplay.params.train import TrainParams
from segreplay.replay.replay_set import ReplayImage
from segreplay.store import Store
from segreplay.training import losses
from segreplay.training.lesson import Lesson
from segreplay.training.recipe import Recipe, cross_entropy
from segreplay.training.resume import Resume
from segreplay.training.trainer import fit


def train_step(
    step: StepData,
    replay: list[ReplayImage],
    previous: Checkpoint | None,
    *,
    model: ModelParams,
    method: MethodParams,
    train: TrainParams,
    seed: int,
    store: Store,
) -> Checkpoint:
    """Of `method`, step 0 reads only `family`, `base_loss` and `base_schedule`, so methods can share it."""
    if world_size() > 1:
        join()
    lesson = Lesson(step, replay, previous, model, method, train, seed, store)
    torch.default_generator.manual_seed(seed * 1009 + step.number)
    recipe = _recipe(lesson)
    resume = Resume(lesson, "network")
    fit(recipe, lesson, resume)
    resume.clear()
    settings = {"step": step.number, "seed": seed, "family": method.family, "base_loss": method.base_loss}
    return Checkpoint(step.classes, model, settings, {**recipe.kept, **named_arrays(recipe.network)})


def _recipe(lesson: Lesson) -> Recipe:
    ce = lesson.method.base_loss == "ce"
    if lesson.previous is None and (isinstance(lesson.model, DeepLabModel) or not ce):
        return Recipe(
            network=lesson.network(),
            step_items=lesson.step_items(),
            loss=cross_entropy
            if ce
            else lambda now: losses.binary_cross_entropy(now.logits, now.batch.labels),
        )
    from segreplay.training.guided import guided_recipe

    return guided_recipe(lesson)
