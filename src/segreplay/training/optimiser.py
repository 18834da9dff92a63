"""SGD and AdamW in PyTorch's functional form. Its classes import the compiler, which takes seconds."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adamw import adamw
from torch.optim.sgd import sgd


class Sgd:
    """The published optimiser. Family a uses Nesterov momentum; family b decays only convolutions."""

    def __init__(self, parameters: Sequence[Tensor], family: str) -> None:
        self.parameters, self.family = parameters, family
        self.state = [[torch.zeros_like(parameter) for parameter in parameters]]

    def step(self, rate: float) -> None:
        for decays in (True, False):
            wanted = [(self.family == "a" or p.dim() > 1) == decays for p in self.parameters]
            if columns := _with_gradients(self.parameters, self.state, wanted):
                parameters, gradients, momenta = columns
                sgd(
                    parameters,
                    gradients,
                    momenta,
                    lr=rate,
                    momentum=0.9,
                    nesterov=self.family == "a",
                    weight_decay=1e-4 * decays,
                    dampening=0,
                    maximize=False,
                    fused=True,
                )


class AdamW:
    """The frozen model's optimiser."""

    def __init__(self, parameters: Sequence[Tensor], weight_decay: float) -> None:
        self.parameters, self.weight_decay = parameters, weight_decay
        self.state = [[torch.zeros_like(parameter) for parameter in parameters] for _ in range(2)]
        self.state.append([parameter.new_zeros(()) for parameter in parameters])

    def step(self, rate: float) -> None:
        if columns := _with_gradients(self.parameters, self.state, [True] * len(self.parameters)):
            parameters, gradients, means, squares, steps = columns
            adamw(
                *(parameters, gradients, means, squares, [], steps),
                lr=rate,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                weight_decay=self.weight_decay,
                amsgrad=False,
                maximize=False,
                fused=True,
            )


def _with_gradients(parameters: Sequence[Tensor], state: list[list[Tensor]], wanted: list[bool]) -> list:
    """Lists of the wanted parameters that the loss reached, their gradients, and each kind of state."""
    rows = [
        (parameter, parameter.grad, *kept)
        for parameter, want, *kept in zip(parameters, wanted, *state, strict=True)
        if want and parameter.grad is not None
    ]
    return [list(column) for column in zip(*rows, strict=True)]
