"""A method, as the trainer sees it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from segreplay.models.devices import autocast
from segreplay.models.network import Segmenter
from segreplay.params.frozen import FrozenTraining
from segreplay.params.method import Schedule
from segreplay.training import losses
from segreplay.training.feed import Batch, Item


@dataclass
class Pass:
    """One batch through one network. Only what a loss asks for is computed; logits are float32."""

    network: Segmenter
    batch: Batch
    items: list[Item]
    replayed: Tensor  # (B,) bool
    done: float  # the share of the step's iterations that is over

    @cached_property
    def features(self) -> Tensor:
        with autocast():
            return self.network.encoder(self.batch.inputs)

    @cached_property
    def coarse_logits(self) -> Tensor:
        with autocast():
            return self.network.head(self.features).float()

    @cached_property
    def logits(self) -> Tensor:
        """On the grid of the labels."""
        return resized(self.coarse_logits, self.batch.labels)

    @cached_property
    def prediction(self) -> Tensor:
        return self.logits.max(1).indices

    def through(self, network: Segmenter, same_encoder: bool = False) -> Pass:
        """The same batch through another network. If the encoders are equal, only one of them runs."""
        other = Pass(network, self.batch, self.items, self.replayed, self.done)
        if same_encoder:
            other.features = self.features
        return other


def resized(maps: Tensor, like: Tensor) -> Tensor:
    """(B, C, h, w) maps on the grid of another tensor's last two dimensions, by bilinear interpolation.

    As two matrix products it is faster than `F.interpolate`, above all in the backward pass.
    """
    if maps.shape[-2:] == like.shape[-2:]:
        return maps
    down, across = (_blend(maps.shape[axis], like.shape[axis]).to(maps.device) for axis in (-2, -1))
    return down.T @ (maps.contiguous() @ across)


@lru_cache(maxsize=32)
def _blend(size: int, new_size: int) -> Tensor:
    return F.interpolate(torch.eye(size)[None], new_size, mode="linear")[0]


def cross_entropy(current: Pass) -> Tensor:
    return losses.cross_entropy(current.logits, current.batch.labels)


@dataclass(kw_only=True)
class Recipe:
    network: Segmenter  # as initialised; the trainer changes it in place
    step_items: Sequence[Item]
    replay_items: Sequence[Item] = ()
    loss: Callable[[Pass], Tensor] = cross_entropy
    # Other modules that change during the step. They follow the network to its device and into the resume
    # state; those that require gradients learn at the decoder's rate.
    modules: Sequence[nn.Module] = ()
    freeze_encoder: bool = False
    replay_share: float = 0.5
    alternate: bool = False
    warm_up: float = 0.0
    needs_colours: bool = False  # which the frozen model's feed has to decode the photos for
    dropout: float = 0.0  # of the frozen model's cached features
    schedule: Schedule | None = None  # in place of the method's
    frozen: FrozenTraining | None = None  # in place of train.frozen
    kept: dict[str, np.ndarray] = field(default_factory=dict)  # goes into the checkpoint, beside the network
