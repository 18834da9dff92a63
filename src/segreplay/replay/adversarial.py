"""RECALL+'s adversarial selection, with a logistic discriminator on CLIP vectors.

The memory holds every old image's vector, so the discriminator's whole history is played again from
it at each step. No old image is read, and no other stage depends on this selector.
"""

from collections.abc import Sequence

import numpy as np

from segreplay.replay.candidates import Candidates
from segreplay.replay.memory import StepMemory

HALF_BATCH = 64
RATE = 8.0  # large, since unit vectors differ by little in any one direction
# Short, since the photos to be judged are the negatives, and a longer schedule learns them by heart.
FIRST_BATCHES, LATER_BATCHES = 40, 10


class Discriminator:
    """Tells dataset images from web images."""

    def __init__(self, base: np.ndarray, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._centre = base.mean(axis=0)
        self._weights, self._bias = np.zeros_like(self._centre), 0.0

    def learn(self, dataset: np.ndarray, web: np.ndarray, batches: int) -> None:
        """Go on descending the cross-entropy, on equal numbers from each side."""
        truth = np.repeat([1, 0], HALF_BATCH)
        for _ in range(batches):
            batch = np.concatenate([self._rng.choice(side, HALF_BATCH) for side in (dataset, web)])
            error = (self.likelihood(batch) - truth) / len(batch)
            self._weights -= RATE * error @ (batch - self._centre)
            self._bias -= error.sum()

    def likelihood(self, vectors: np.ndarray) -> np.ndarray:
        """The probability that each is a dataset image."""
        return np.exp(-np.logaddexp(0, self._centre @ self._weights - vectors @ self._weights - self._bias))


def dataset_likelihood(
    memories: Sequence[StepMemory], candidates: Candidates, web: np.ndarray, core_odds: float, seed: int
) -> np.ndarray:
    """For each result, the score of the discriminator as the last remembered step left it."""
    step_of_result = candidates.query_step[candidates.query]
    discriminator = Discriminator(memories[0].images, seed)
    old = np.empty(0, int)  # the web photos of earlier steps' classes
    for step, memory in enumerate(memories):
        likelihood = discriminator.likelihood(web[old])
        core = old[likelihood > core_odds * (1 - likelihood)]
        seen = np.union1d(old, candidates.photo[step_of_result == step])
        positives, negatives = np.concatenate([memory.images, web[core]]), web[np.setdiff1d(seen, core)]
        if len(positives) and len(negatives):
            discriminator.learn(positives, negatives, LATER_BATCHES if len(old) else FIRST_BATCHES)
        old = seen
    return discriminator.likelihood(web)[candidates.photo]
