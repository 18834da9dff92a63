"""The state of unfinished training, kept in the store so that a killed step carries on."""

import hashlib
import time
from collections.abc import Sequence

import torch
from safetensors.torch import load, save_file
from torch import Tensor

from segreplay.distributed import gather, is_main
from segreplay.files import atomic_path, text_hash
from segreplay.models.devices import precision
from segreplay.training.lesson import Lesson

SPACE = "resume-1"
LEAST_SECONDS = 5.0  # epochs shorter than this are cheaper to repeat than to save


class Resume:
    """One file for each part of a step, named by everything that the result depends on."""

    def __init__(self, lesson: Lesson, part: str) -> None:
        self.path = lesson.store.path(SPACE, text_hash(_fingerprint(lesson), part))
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

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    def _read(self) -> bytes | None:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return None


def _fingerprint(lesson: Lesson) -> str:
    step, contents = lesson.step, hashlib.sha256()
    for example in step.examples:
        contents.update(example.mask or b"")
    for _, array in sorted(lesson.previous.tensors.items()) if lesson.previous else ():
        contents.update(array.tobytes())
    return text_hash(
        [section.model_dump(mode="json") for section in (lesson.model, lesson.method, lesson.train)],
        [lesson.seed, precision(), step.number, step.n_old, step.protocol, step.supervision],
        [info.phrases for info in step.classes],
        [(example.photo.sha256, str(example.classes)) for example in step.examples],
        [(image.photo.sha256, image.class_id) for image in lesson.replay],
        contents.hexdigest(),
    )
