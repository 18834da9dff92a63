"""The one training loop. What differs between methods is in the recipe."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from segreplay.distributed import world_size
from segreplay.errors import ModelError, ParamsError
from segreplay.models.devices import device
from segreplay.params.model import DeepLabModel
from segreplay.progress import progress
from segreplay.training.allocator import reuse_freed_memory
from segreplay.training.feature_feed import FeatureFeed
from segreplay.training.feed import Batch, Feed, Item, Order
from segreplay.training.lesson import Lesson
from segreplay.training.optimiser import AdamW, Sgd
from segreplay.training.parallel import sum_gradients
from segreplay.training.photo_feed import PhotoFeed
from segreplay.training.rates import polynomial_rate
from segreplay.training.recipe import Pass, Recipe
from segreplay.training.resume import Resume


class Course(NamedTuple):
    """A schedule in the trainer's terms. `rates` are the encoder's, then that of everything else."""

    order: Order
    iterations: int
    rates: tuple[float, float]
    final_rate: float


def fit(recipe: Recipe, lesson: Lesson, part: str = "network") -> None:
    """Train the recipe's network in place, and leave it in eval mode. `part` names its resume state."""
    reuse_freed_memory()
    course, resume = plan(recipe, lesson), Resume(lesson, part)
    modules = nn.ModuleList([recipe.network, *recipe.modules])
    groups = _prepare(recipe, modules)
    deeplab = isinstance(lesson.model, DeepLabModel)
    decay = (recipe.frozen or lesson.train.frozen).weight_decay
    optimisers = [Sgd(group, lesson.family) if deeplab else AdamW(group, decay) for group in groups]
    parameters = [parameter for group in groups for parameter in group]
    state = [*modules.state_dict().values(), *(t for o in optimisers for kind in o.state for t in kind)]

    iterations = range(resume.restore(state), course.iterations)
    passes = progress(_passes(recipe, lesson, course, iterations), "training", len(iterations))
    for iteration, current in zip(iterations, passes, strict=True):
        loss = recipe.loss(current)
        loss.backward()
        sum_gradients(parameters)
        for optimiser, rate in zip(optimisers, course.rates, strict=True):
            optimiser.step(polynomial_rate(rate, current.done, course.final_rate, recipe.warm_up))
        for parameter in parameters:
            parameter.grad = None
        if (iteration + 1) % course.order.epoch == 0 or iteration + 1 == course.iterations:
            _check_finite(parameters[-1], lesson)
            resume.save(state, iteration + 1)
    modules.eval()


def plan(recipe: Recipe, lesson: Lesson) -> Course:
    method, step = lesson.method, lesson.step
    schedule = recipe.schedule or (method.schedule if lesson.previous else method.base_schedule)
    rates = (schedule.encoder_rate, schedule.decoder_rate)
    new = len(step.classes) - max(step.n_old, 1)
    if isinstance(lesson.model, DeepLabModel):
        order = _order(recipe, lesson, lesson.train.batch or (24 if lesson.family == "a" else 4))
        unit = {"epochs": order.epoch, "iterations": 1, "iterations_per_class": new}[schedule.unit]
        return Course(order, max(1, round(schedule.length * unit)), rates, schedule.final_rate)
    frozen = recipe.frozen or lesson.train.frozen
    iterations = round(frozen.iterations * new**0.5) if lesson.previous else frozen.base_iterations
    return Course(_order(recipe, lesson, frozen.batch), iterations, (frozen.rate, frozen.rate), 0.0)


def _order(recipe: Recipe, lesson: Lesson, batch: int) -> Order:
    if batch < world_size():
        raise ParamsError(
            f"params.yaml: a batch of {batch} cannot be split among {world_size()} processes. "
            "Start fewer, or raise train.batch (train.frozen.batch on the frozen model)."
        )
    sizes = len(recipe.step_items), len(recipe.replay_items)
    return Order(*sizes, batch, (lesson.seed, lesson.step.number), recipe.replay_share, recipe.alternate)


def _prepare(recipe: Recipe, modules: nn.ModuleList) -> list[list[Tensor]]:
    """Put the modules on the device and in their modes. Returns the parameters that learn, by rate."""
    modules.to(device())
    for module in modules:
        module.train(any(parameter.requires_grad for parameter in module.parameters()))
    encoder = recipe.network.encoder
    if recipe.freeze_encoder:
        encoder.requires_grad_(False).eval()
    in_encoder = set(encoder.parameters())
    learning = [parameter for parameter in modules.parameters() if parameter.requires_grad]
    return [[p for p in learning if p in in_encoder], [p for p in learning if p not in in_encoder]]


def _passes(recipe: Recipe, lesson: Lesson, course: Course, iterations: range) -> Iterator[Pass]:
    items = [*recipe.step_items, *recipe.replay_items]
    draws = [course.order.draw(iteration) for iteration in iterations]
    batches = _feed(items, recipe, lesson).batches(draws)
    for iteration, draw, batch in zip(iterations, draws, batches, strict=True):
        yield Pass(
            recipe.network,
            Batch(*(tensor.to(device()) for tensor in batch)),
            [items[index] for index in draw.indices],
            torch.from_numpy(draw.indices >= len(recipe.step_items)).to(device()),
            iteration / course.iterations,
        )


def _feed(items: Sequence[Item], recipe: Recipe, lesson: Lesson) -> Feed:
    if isinstance(lesson.model, DeepLabModel):
        return PhotoFeed(items, lesson.model, lesson.family)
    frozen = recipe.frozen or lesson.train.frozen
    return FeatureFeed(items, lesson.model, frozen, lesson.store, recipe.needs_colours, recipe.dropout)


def _check_finite(parameter: Tensor, lesson: Lesson) -> None:
    if not parameter.isfinite().all():
        raise ModelError(
            f"step {lesson.step.number}: training diverged. Lower the rates in method.schedule and "
            "method.base_schedule (train.frozen.rate on the frozen model)."
        )
