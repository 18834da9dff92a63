"""All that one step is given. Nothing in it leads to an image of an earlier step."""

from dataclasses import dataclass
from functools import partial

from segreplay.datasets.steps import StepData
from segreplay.models.checkpoint import Checkpoint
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

    def network(self) -> Segmenter:
        """The network to train: the previous one with a row for each new class, or a first one."""
        if self.previous is None:
            return Segmenter(self.model, self.method.family, len(self.step.classes), pretrained=True)
        return Segmenter.of(self.previous, len(self.step.classes))

    def old_network(self) -> Segmenter:
        assert self.previous is not None
        return Segmenter.of(self.previous).requires_grad_(False)

    def step_items(self) -> list[Item]:
        """The step's photos with their tags, and with their masks if the step has masks."""
        masks = self.step.supervision == "masks"
        return [
            Item(example.photo, partial(self.step.labels, example) if masks else None, example.classes)
            for example in self.step.examples
        ]
