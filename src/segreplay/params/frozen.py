"""The frozen model, its schedule, and the `guided` method's settings."""

from typing import Literal

from pydantic import Field, field_validator

from segreplay.params.base import Section


class FrozenModel(Section):
    name: str
    kind: Literal["frozen"]
    weights: str
    side: int = Field(ge=56, le=1400)
    train_side: int = Field(ge=56, le=1400)
    width: int = Field(ge=16, le=4096)


class FrozenTraining(Section):
    base_iterations: int = Field(ge=1)
    iterations: int = Field(ge=1)
    batch: int = Field(ge=2)
    grid: int = Field(ge=2, le=64)
    rate: float = Field(gt=0)
    weight_decay: float = Field(ge=0)
    dropout: float = Field(ge=0, lt=1)
    base_jaccard: float = Field(ge=0)


class GuidedParams(Section):
    side: int = Field(ge=64, le=1024)
    doubtful: tuple[float, float]
    leniency: float = Field(ge=0, le=1)

    @field_validator("doubtful")
    @classmethod
    def _in_order(cls, band: tuple[float, float]) -> tuple[float, float]:
        if not 0 <= band[0] <= band[1] < 1:
            raise ValueError("give two scores from 0 to under 1, the lower first")
        return band
