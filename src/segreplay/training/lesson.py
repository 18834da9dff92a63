"""All that one step is given. Nothing in it leads to an image of an earlier step."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, partial

from segreplay.datasets.steps import StepData
from segreplay.files import text_hash
from segreplay.models.checkpoint import Checkpoint
from segreplay.models.devices import device, precision
from segreplay.models.network import Segmenter
from segreplay.params.method import MethodParams
from segreplay.params.model import ModelParams
from segreplay.params.train import TrainParams
from segreplay.replay.replay_set import ReplayImage
from segreplay.store import Store
from segreplay.training.feed import Item


@dataclass(frozen=True)
class Lesson:
    step: StepData
    replay: list[ReplayImage]
    previous: Checkpoint | None
    model: ModelParams
    method: MethodParams
    train: TrainParams
    seed: int
    store: Store

    @property
    def family(self) -> str:
        """DeepLab's form, which step 0 fixes."""
        return self.previous.settings["family"] if self.previous else self.method.family

    @cached_property
    def key(self) -> str:
        """A hash of everything that the step's result depends on."""
        step, contents = self.step, hashlib.sha256()
        for example in step.examples:
            contents.update(example.mask or b"")
        for _, array in sorted(self.previous.tensors.items()) if self.previous else ():
            contents.update(array.tobytes())
        return text_hash(
            [section.model_dump(mode="json") for section in (self.model, self.method, self.train)],
            [self.seed, precision(), step.number, step.n_old, step.protocol, step.supervision],
            [info.phrases for info in step.classes],
            [(example.photo.sha256, str(example.classes)) for example in step.examples],
            [(image.photo.sha256, str(image.class_id)) for image in self.replay],
            contents.hexdigest(),
        )

    def network(self) -> Segmenter:
        """The network to train: the previous one with a row for each new class, or a first one."""
        if self.previous is None:
            return Segmenter(self.model, self.family, len(self.step.classes), pretrained=True)
        return Segmenter.of(self.previous, len(self.step.classes))

    def old_network(self) -> Segmenter:
        assert self.previous is not None
        return Segmenter.of(self.previous).requires_grad_(False).to(device())

    def step_items(self) -> list[Item]:
        """The step's photos with their tags, and with their masks if the step has masks."""
        masks = self.step.supervision == "masks"
        return [
            Item(example.photo, partial(self.step.labels, example) if masks else None, example.classes)
            for example in self.step.examples
        ]
