"""The small network that learns on DINOv2's cached features. It looks at one patch at a time."""

from torch import Tensor, nn

from segreplay.models.dino import CHANNELS
from segreplay.params.frozen import FrozenModel


class PerPatch(nn.Linear):
    """From (B, inputs, h, w) to (B, outputs, h, w). It is fastest with the channels last in memory."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)


class Layer(PerPatch):
    @property
    def channels(self) -> int:
        return self.out_features

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).relu()


class Classifier(PerPatch):
    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input).contiguous()  # a softmax over a few adjacent channels is slow


def head_parts(model: FrozenModel, n_classes: int) -> tuple[nn.Module, nn.Module, nn.Module]:
    """The first layer plays the encoder for the methods that freeze or distil one."""
    return Layer(CHANNELS, model.width), Layer(model.width, model.width), Classifier(model.width, n_classes)
