"""The `run` section: how the stages are started, and how much of the run is scored."""

from typing import Literal

from pydantic import Field

from segreplay.params.base import Section


class RunParams(Section):
    launcher: str = Field(min_length=1)
    evaluate: Literal["every_step", "first_and_last"]
