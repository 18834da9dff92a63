"""Two CPU processes compute the gradients that one computes for the same global batch."""

import os
import pickle
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

import torch
from torch import nn

from segreplay.training import trainer
from segreplay.training.parallel import sum_gradients
from tests.methods.course import learn

ONCE = ("method.schedule.length=1", "train.frozen.iterations=1")
WHOLE_LOSS = "method.options.warm_up=0"


def gradients(lessons):
    """For each lesson, its last iteration's gradient as one vector, and the checkpoint's running means."""
    seen = []

    def record(parameters):
        sum_gradients(parameters)
        seen[:] = [torch.cat([parameter.grad.flatten() for parameter in parameters])]

    def smooth(self, values):
        """A rounding error that crosses a ReLU's kink moves a gradient over so few pixels by a percent."""
        return nn.functional.silu(values)

    with (
        patch.object(trainer, "sum_gradients", record),
        patch.object(nn.LeakyReLU, "forward", smooth),
        patch.object(nn.ReLU, "forward", smooth),
    ):
        for lesson in lessons:
            means = [array for name, array in learn(lesson).tensors.items() if name.endswith("running_mean")]
            yield seen[0], torch.cat([torch.ones(1), *map(torch.from_numpy, means)])


def test_two_processes_give_the_gradients_of_one(frozen, deeplab, tmp_path, monkeypatch):
    # Odd batches give the processes unequal parts, and family b's padding unequal numbers of pixels.
    lessons = [
        deeplab.lesson("thesis", *ONCE, WHOLE_LOSS, "train.batch=5"),
        deeplab.lesson("ilt", *ONCE, "train.batch=3"),
        frozen.lesson("thesis", *ONCE, WHOLE_LOSS, "train.frozen.batch=5"),
        frozen.lesson("recall", *ONCE),
    ]
    monkeypatch.setenv("SEGREPLAY_PRECISION", "float32")
    alone = list(gradients(lessons))
    plain = [{**vars(lesson), "store": lesson.store.root} for lesson in lessons]
    (tmp_path / "lessons").write_bytes(pickle.dumps(plain))
    launcher = "torch.distributed.run --nproc-per-node=2 --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0"
    subprocess.run(
        [
            sys.executable,
            "-m",
            *launcher.split(),
            "--local-addr=127.0.0.1",
            "-m",
            "tests.methods.worker",
            tmp_path,
        ],
        env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path), "CUDA_VISIBLE_DEVICES": ""},
        cwd=Path(__file__).parents[2],
        check=True,
        timeout=300,
    )
    first, second = (torch.load(tmp_path / f"rank{rank}") for rank in (0, 1))
    for expected, ours, theirs in zip(alone, first, second, strict=True):
        for wanted, found, other in zip(expected, ours, theirs, strict=True):
            assert torch.equal(found, other)
            assert (found - wanted).norm() < 1e-3 * wanted.norm()
