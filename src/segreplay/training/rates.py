"""The published learning-rate schedule."""


def polynomial_rate(rate: float, done: float, final: float = 0.0, warm_up: float = 0.0) -> float:
    """The rate when a share `done` of the step is over.

    It is constant during the warm-up, and then drops to where the decay would have been without one.
    """
    return rate if done < warm_up else (rate - final) * (1 - done) ** 0.9 + final
