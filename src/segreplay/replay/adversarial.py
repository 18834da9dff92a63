"""RECALL+'s adversarial selection, with a discriminator on CLIP vectors.

The memory holds every old image's vector, so the discriminator's whole history is played again from
it at each step. No old image is read, and no other stage depends on this selector.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.neural_network import MLPClassifier

from segreplay.params.selector import AdversarialParams
from segreplay.replay.candidates import Candidates
from segreplay.replay.memory import StepMemory

BATCH = 128
# Short, since the photos to be judged are the negatives, and a longer schedule learns them by heart.
FIRST_BATCHES, LATER_BATCHES = 100, 25


class Discriminator:
    """Tells dataset images from web images."""

    def __init__(self, base: np.ndarray, hidden: int, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._centre = base.mean(axis=0)
        self._network = MLPClassifier(
            (hidden,) if hidden else (), batch_size=BATCH, random_state=self._rng.integers(2**32)
        )

    def learn(self, dataset: np.ndarray, web: np.ndarray, batches: int) -> None:
        """Go on training, on equal numbers from each side."""
        half = batches * BATCH // 2
        samples = np.concatenate([self._rng.choice(side, half) for side in (web, dataset)])
        self._network.partial_fit(self._inputs(samples), np.repeat([0, 1], half), classes=[0, 1])

    def likelihood(self, vectors: np.ndarray) -> np.ndarray:
        """The probability that each is a dataset image."""
        return self._network.predict_proba(self._inputs(vectors))[:, 1]

    def _inputs(self, vectors: np.ndarray) -> np.ndarray:
        return 8 * (vectors - self._centre)  # unit vectors are too short for the initial weights


def dataset_likelihood(
    memories: Sequence[StepMemory],
    candidates: Candidates,
    web: np.ndarray,
    params: AdversarialParams,
    seed: int,
) -> np.ndarray:
    """For each result, the score of the discriminator as the last remembered step left it."""
    step_of_result = candidates.query_step[candidates.query]
    discriminator = Discriminator(memories[0].images, params.hidden, seed)
    old = np.empty(0, int)  # the web photos of earlier steps' classes
    for step, memory in enumerate(memories):
        core = old
        if len(old):
            likelihood = discriminator.likelihood(web[old])
            core = old[likelihood > params.core_odds * (1 - likelihood)]
        seen = np.union1d(old, candidates.photo[step_of_result == step])
        positives, negatives = np.concatenate([memory.images, web[core]]), web[np.setdiff1d(seen, core)]
        if len(negatives):
            discriminator.learn(positives, negatives, LATER_BATCHES if len(old) else FIRST_BATCHES)
        old = seen
    return discriminator.likelihood(web[old])[np.searchsorted(old, candidates.photo)]
