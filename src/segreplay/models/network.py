"""The network that every method trains: an encoder, a decoder and a classifier with a row for each class."""

from typing import Self, cast

import numpy as np
import torch
from torch import Tensor, nn

from segreplay.models.checkpoint import Checkpoint
from segreplay.models.deeplab import deeplab_parts
from segreplay.models.head import head_parts
from segreplay.params.model import DeepLabModel, ModelParams


class Segmenter(nn.Module):
    """To (B, classes, h, w) logits, from DeepLab's colours in [0, 1] or the frozen model's features."""

    def __init__(self, model: ModelParams, family: str, n_classes: int, pretrained: bool = False) -> None:
        super().__init__()
        self.encoder, self.decoder, self.classifier = (
            deeplab_parts(model, family, n_classes, pretrained)
            if isinstance(model, DeepLabModel)
            else head_parts(model, n_classes)
        )
        self.channels = cast(int, self.encoder.channels)

    @classmethod
    def of(cls, checkpoint: Checkpoint, n_classes: int | None = None) -> Self:
        """The checkpoint's network, in eval mode. Rows beyond its classes keep their random start."""
        network = cls(checkpoint.model, checkpoint.settings["family"], n_classes or len(checkpoint.classes))
        state = {name: torch.tensor(array) for name, array in checkpoint.part("network").items()}
        for name in ("classifier.weight", "classifier.bias"):
            state[name] = torch.cat([state[name], network.get_parameter(name).detach()[len(state[name]) :]])
        network.load_state_dict(state)
        return network.eval()

    def forward(self, inputs: Tensor) -> Tensor:
        return self.head(self.encoder(inputs))

    def head(self, features: Tensor) -> Tensor:
        return self.classifier(self.decoder(features))


def named_arrays(module: nn.Module, prefix: str = "network.") -> dict[str, np.ndarray]:
    """A copy of the module's state, as a checkpoint holds it."""
    return {name: value.cpu().numpy().copy() for name, value in module.state_dict(prefix=prefix).items()}
