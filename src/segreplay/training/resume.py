"""The state of unfinished training, kept in the store so that a killed step carries on."""

import time
from collections.abc import Sequence

import torch
from safetensors.torch import load, save_file
from torch import Tensor

from segreplay.distributed import gather, is_main
from segreplay.files import atomic_path
from segreplay.training.lesson import Lesson

SPACE = "resume-1"
LEAST_SECONDS = 5.0  # epochs shorter than this are cheaper to repeat than to save


class Resume:
    """One file for each part of a step."""

    def __init__(self, lesson: Lesson, part: str) -> None:
        self.path = lesson.store.path(SPACE, f"{lesson.key}.{part}")
        self.saved_at = time.monotonic()

    def restore(self, tensors: Sequence[Tensor]) -> int:
        """Fill the tensors from the saved state, if there is one. Returns the iterations that are over."""
        # Only the first process saves, and the others may be on machines with a store of their own.
        if (saved := gather(self._read() if is_main() else None)[0]) is None:
            return 0
        state = load(saved)
        with torch.no_grad():
            for number, tensor in enumerate(tensors):
                tensor.copy_(state[str(number)])
        return int(state["iterations"])

    def save(self, tensors: Sequence[Tensor], iterations: int) -> None:
        if not is_main() or time.monotonic() - self.saved_at < LEAST_SECONDS:
            return
        state = {str(number): tensor.detach().cpu().contiguous() for number, tensor in enumerate(tensors)}
        with atomic_path(self.path) as partial:
            save_file({**state, "iterations": torch.tensor(iterations)}, partial)
        self.saved_at = time.monotonic()

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None


def forget(lesson: Lesson) -> None:
    """Delete the states of a finished step."""
    first = lesson.store.path(SPACE, lesson.key)
    for path in first.parent.glob(f"{first.name}.*"):
        path.unlink(missing_ok=True)
