"""One step of learning: from the previous checkpoint and the step's data to the next checkpoint."""

import torch

from segreplay.datasets.steps import StepData
from segreplay.distributed import join, world_size
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.network import named_arrays
from segreplay.params.method import IltOptions, MethodParams, MibOptions, RecallOptions, WilsonOptions
from segreplay.params.model import DeepLabModel, ModelParams
from segreplay.params.train import TrainParams
from segreplay.replay.replay_set import ReplayImage
from segreplay.store import Store
from segreplay.training.checks import check_lesson
from segreplay.training.guided import first_recipe, guided_recipe
from segreplay.training.label_rules import size_thresholds
from segreplay.training.lesson import Lesson
from segreplay.training.masks import ilt_recipe, mib_recipe, plain_recipe
from segreplay.training.recall import recall_recipe
from segreplay.training.recipe import Recipe
from segreplay.training.resume import forget
from segreplay.training.trainer import fit
from segreplay.training.wilson import wilson_recipe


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
    # A photo that the step learns a new class from must not also be replayed as one without it.
    learned = {example.photo.sha256 for example in step.examples}
    replay = [image for image in replay if image.photo.sha256 not in learned]
    lesson = Lesson(step, replay, previous, model, method, train, seed, store)
    check_lesson(lesson)
    if world_size() > 1:
        join()
    recipe = make_recipe(lesson)
    fit(recipe, lesson)
    forget(lesson)
    return Checkpoint(step.classes, model, _settings(lesson), recipe.kept | named_arrays(recipe.network))


def make_recipe(lesson: Lesson) -> Recipe:
    torch.default_generator.manual_seed(lesson.seed * 1009 + lesson.step.number)
    method = lesson.method
    if lesson.previous is None:
        published = isinstance(lesson.model, DeepLabModel) or method.base_loss == "bce"
        return plain_recipe(lesson) if published else first_recipe(lesson)
    match method.options:
        case IltOptions() as options:
            return ilt_recipe(lesson, options)
        case MibOptions() as options:
            return mib_recipe(lesson, options)
        case RecallOptions() as options:
            return recall_recipe(lesson, options)
        case WilsonOptions() as options:
            return wilson_recipe(lesson, options)
    return guided_recipe(lesson) if method.name == "guided" else plain_recipe(lesson)


def _settings(lesson: Lesson) -> dict:
    """How the network was trained. `sizes` is RECALL+'s: each class's usual share of a photo."""
    step, method, previous = lesson.step, lesson.method, lesson.previous
    sizes = size_thresholds(step) if step.supervision == "masks" else {}
    used = method.model_dump(mode="json", include=None if previous else {"base_schedule"})
    return {
        "step": step.number,
        "protocol": step.protocol,
        "seed": lesson.seed,
        "family": lesson.family,
        "base_loss": method.base_loss,
        "method": used,
        "train": lesson.train.model_dump(mode="json"),
        "sizes": (previous.settings.get("sizes", {}) if previous else {})
        | {str(k): v for k, v in sizes.items()},
    }
