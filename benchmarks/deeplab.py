"""DeepLab's training beside a plain float32 loop on the same network, photos and augmentation."""

import os
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context
from time import perf_counter

import torch
import torch.nn.functional as F
from torch import nn

from benchmarks.harness import header, options, row, scratch
from segreplay.api.choices import base_settings
from segreplay.datasets.prepare import prepare
from segreplay.datasets.steps import IGNORE
from segreplay.models.batch_norm import BatchNorm
from segreplay.models.devices import device
from segreplay.models.dilated import DilatedLayer
from segreplay.models.network import Segmenter
from segreplay.params.overrides import load_params
from segreplay.params.settings import check_params
from segreplay.store import Store
from segreplay.training.lesson import Lesson
from segreplay.training.photo_feed import PhotoFeed
from segreplay.training.step import make_recipe
from segreplay.training.trainer import fit, plan

WARM_UP = 3 if device().type == "cuda" else 1  # iterations, left out of both times
# Depth, crop, batch and timed iterations.
CASES = {
    "quick": [(18, 64, 4, 2)],
    "cpu": [(18, 160, 16, 4), (50, 256, 8, 2), (101, 512, 2, 2)],
    "cuda": [(18, 512, 24, 40), (50, 512, 24, 40), (101, 512, 24, 40)],
}


def lesson_of(step, store_root, depth, crop, batch, iterations):
    overrides = [f"model=${{models.deeplabv3-r{depth}}}", f"model.crop={crop}", f"train.batch={batch}"]
    # One more, since a time is taken at the start of each iteration.
    overrides += [f"method.base_schedule.length={WARM_UP + iterations + 1}"]
    settings = check_params(load_params([*overrides, "method.base_schedule.unit=iterations"]))
    return UntrainedLesson(
        step, [], None, settings.model, settings.method, settings.train, 0, Store(store_root)
    )


class UntrainedLesson(Lesson):
    """Random weights take the same time, and need no download."""

    def network(self):
        return Segmenter(self.model, self.family, len(self.step.classes))


class Finished(Exception):
    pass


class Clock:
    """Called at the start of each iteration. It ends the training after `iterations` timed ones."""

    def __init__(self, iterations):
        self.iterations, self.times = iterations, []

    def tick(self):
        if device().type == "cuda":
            torch.cuda.synchronize()
        self.times.append(perf_counter())
        if len(self.times) > WARM_UP + self.iterations:
            raise Finished


def ours(recipe, lesson, clock):
    loss = recipe.loss
    recipe.loss = lambda now: clock.tick() or loss(now)
    fit(recipe, lesson)


def plain(recipe, lesson, clock):
    network = stock_layers(recipe.network).to(device(), memory_format=torch.contiguous_format).train()
    optimiser = torch.optim.SGD(network.parameters(), 0.01, momentum=0.9, weight_decay=1e-4, nesterov=True)
    course = plan(recipe, lesson)
    feed = PhotoFeed(recipe.step_items, lesson.model, lesson.family)
    for batch in feed.batches(map(course.order.draw, range(course.iterations))):
        clock.tick()
        colours, labels = batch.inputs.contiguous().to(device()), batch.labels.to(device())
        optimiser.zero_grad()
        logits = F.interpolate(network(colours), labels.shape[1:], mode="bilinear")
        F.cross_entropy(logits, labels, ignore_index=IGNORE).backward()
        optimiser.step()


def stock_layers(network):
    for name, layer in list(network.named_modules()):
        if isinstance(layer, DilatedLayer):
            outputs, inputs = layer.weight.shape[:2]
            network.set_submodule(name, nn.Conv2d(inputs, outputs, 3, 1, layer.rate, layer.rate, bias=False))
        elif isinstance(layer, BatchNorm):
            network.set_submodule(name, nn.BatchNorm2d(layer.num_features))
    return network


def images_per_second(loop, precision, step, store_root, case):
    os.environ["SEGREPLAY_PRECISION"] = precision
    *_, batch, iterations = case
    lesson, clock = lesson_of(step, store_root, *case), Clock(iterations)
    with suppress(Finished):
        loop(make_recipe(lesson), lesson, clock)
    return batch * iterations / (clock.times[-1] - clock.times[WARM_UP])


def main():
    given, store = options(__doc__), Store(scratch())
    settings = base_settings(given.dataset, (), ())
    (step,) = prepare(settings.dataset, settings.scenario, "masks", store).steps
    header(
        *("DeepLab training", "Plain, images/s", "Ours, images/s", "Ratio"),
        *("Ours in float32, images/s", "Ratio"),
    )
    # A process for each measurement, so that the plain loop does not inherit our allocator's settings.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for case in CASES["quick" if given.quick else device().type]:
            baseline, *speeds = (
                pool.submit(images_per_second, loop, precision, step, store.root, case).result()
                for loop, precision in ((plain, "float32"), (ours, "auto"), (ours, "float32"))
            )
            cells = [cell for speed in speeds for cell in (f"{speed:.2f}", f"{speed / baseline:.1f}x")]
            row("ResNet-{}, crop {}, batch {}".format(*case), f"{baseline:.2f}", *cells)


if __name__ == "__main__":
    main()
