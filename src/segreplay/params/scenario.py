from typing import Any, Literal, Self

from pydantic import Field, PositiveInt, field_validator, model_validator

from segreplay.params.base import Section

Protocol = Literal["overlapped", "disjoint", "sequential", "sequential_masked"]


class StepParams(Section):
    after: str
    classes: PositiveInt


class ScenarioParams(Section):
    name: str = Field(pattern=r"^\w[\w.+-]*$")  # it names a folder
    protocol: Protocol
    order: Literal["dataset", "reversed"] | tuple[str, ...]
    base: PositiveInt | Literal["all"]
    steps: dict[str, StepParams]

    @field_validator("order", mode="before")
    @classmethod
    def _known_order(cls, order: Any) -> Any:
        if order not in ("dataset", "reversed") and not isinstance(order, list | tuple):
            raise ValueError("use dataset, reversed or a list of class names")
        return order

    @field_validator("base", mode="before")
    @classmethod
    def _known_base(cls, base: Any) -> Any:
        if base != "all" and not (type(base) is int and base > 0):
            raise ValueError("use all, or a number of classes from 1 up")
        return base

    @model_validator(mode="after")
    def _steps_form_a_chain(self) -> Self:
        if self.base == "all" and self.steps:
            raise ValueError("base: all leaves no class for the later steps; give a number, or steps: {}")
        for number in range(1, len(self.steps) + 1):
            step = self.steps.get(f"step{number}")
            if step is None or step.after != f"step{number - 1}":
                raise ValueError(
                    f"steps are numbered from 1 without gaps, each after the one before: "
                    f"write step{number}: {{after: step{number - 1}, classes: N}}"
                )
        return self

    def sizes(self, n_classes: int) -> list[int]:
        """How many classes each step brings, from step 0, in a dataset of `n_classes`."""
        later = [self.steps[f"step{number}"].classes for number in range(1, len(self.steps) + 1)]
        return [n_classes if self.base == "all" else self.base, *later]
