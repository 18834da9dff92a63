"""The `train` section: the settings of training that belong to no published method."""

from pydantic import Field

from segreplay.params.base import Section
from segreplay.params.frozen import FrozenTraining, GuidedParams


class TrainParams(Section):
    batch: int | None = Field(ge=1)
    frozen: FrozenTraining
    guided: GuidedParams
