"""One of the processes of test_distributed."""

import pickle
import sys
from pathlib import Path

import torch

from segreplay.distributed import rank
from segreplay.store import Store
from segreplay.training.lesson import Lesson
from tests.methods.test_distributed import gradients

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    plain = pickle.loads((folder / "lessons").read_bytes())
    lessons = [Lesson(**{**fields, "store": Store(fields["store"])}) for fields in plain]
    torch.save(list(gradients(lessons)), folder / f"rank{rank()}")
