"""What goes into training: items, the order in which they are drawn, and the batches made of them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, Protocol

import numpy as np
from torch import Tensor

from segreplay.datasets.runs import Runs
from segreplay.distributed import rank, world_size
from segreplay.images import Photo

LabelMap = Callable[[], np.ndarray]


class Item(NamedTuple):
    """A photo to train on, and the classes that it is known to hold.

    `labels` gives a channel or IGNORE for each cell of a grid that covers the upright photo, at any
    resolution. It is a function because all the masks of a large step do not fit in memory.
    """

    photo: Photo
    labels: LabelMap | None
    tags: tuple[int, ...] = ()


def packed(labels: np.ndarray) -> LabelMap:
    """Keep a label map as runs."""
    return partial(_unpacked, Runs.of(labels), labels.shape)


def _unpacked(runs: Runs, shape: tuple[int, ...]) -> np.ndarray:
    return np.repeat(runs.values.astype(np.int16), runs.lengths).reshape(shape)


class Draw(NamedTuple):
    """This process's part of one batch: positions among the items, and a seed for each one's crop."""

    indices: np.ndarray
    seeds: np.ndarray


class Batch(NamedTuple):
    inputs: Tensor  # what the encoder reads: (B, 3, H, W) colours or (B, D, h, w) features
    labels: Tensor  # (B, H, W) int64, on the grid that losses use; all IGNORE for an item without labels
    colours: Tensor  # (B, 3, any, any) in [0, 1]


class Feed(Protocol):
    """Made from the step's items followed by the replay items."""

    def batches(self, draws: Iterable[Draw]) -> Iterator[Batch]:
        """One batch for each draw, which depends on that draw alone."""


@dataclass(frozen=True)
class Order:
    """Which items make each batch: a pure function of the seed and the iteration.

    Each of the two sets is shuffled and cycled on its own, so every batch is full. Replay takes
    `replay_share` of each batch or, with `alternate`, of the batches.
    """

    n_step: int
    n_replay: int
    batch: int
    seed: tuple[int, ...]
    replay_share: float = 0.5
    alternate: bool = False

    @property
    def epoch(self) -> int:
        """The iterations in one epoch."""
        samples = 2 * max(self.n_step, self.n_replay) if self.n_replay else self.n_step
        return max(1, samples // self.batch)

    def draw(self, iteration: int) -> Draw:
        before, after = self._replayed(iteration), self._replayed(iteration + 1)
        start = iteration * self.batch
        step = self._cycle(0, self.n_step, range(start - before, start + self.batch - after))
        replay = self._cycle(1, self.n_replay, range(before, after))
        indices = np.array(step + [self.n_step + index for index in replay])
        seeds = np.random.default_rng([*self.seed, 2, iteration]).integers(2**63, size=self.batch)
        mine = slice(rank(), None, world_size())
        return Draw(indices[mine], seeds[mine])

    def _replayed(self, iterations: int) -> int:
        """How many replay items the first `iterations` batches hold."""
        share = self.replay_share if self.n_replay else 0
        if self.alternate:
            return int(iterations * share) * self.batch
        return int(iterations * self.batch * share)

    def _cycle(self, stream: int, size: int, places: range) -> list[int]:
        return [_shuffled((*self.seed, stream, place // size), size)[place % size] for place in places]


@lru_cache(maxsize=8)
def _shuffled(seed: tuple[int, ...], size: int) -> list[int]:
    return np.random.default_rng(seed).permutation(size).tolist()
