"""The `selector` section: which web photos may stand in for the lost training images."""

from typing import Literal

from pydantic import Field

from segreplay.params.base import Section

SelectorName = Literal[
    "prototype_image",
    "prototype_text",
    "pca_image",
    "pca_text",
    "image_image",
    "image_text",
    "text_image",
    "text_text",
    "unfiltered",
    "wordnet",
    "adversarial",
]


class SelectorParams(Section):
    name: SelectorName
    n: float | None
    threshold: float | None = Field(ge=-1, le=1)
    wordnet: Literal["thesis", "code"]
    core_odds: float = Field(gt=0)
