"""The `replay` section. Each stage reads only some keys, so those keys are sections of their own."""

from pydantic import Field

from segreplay.params.base import Section


class QueryParams(Section):
    per_class: int = Field(ge=1)
    results: int = Field(ge=1, le=4000)
    name_results: int = Field(ge=1, le=10_000)


class FourierParams(Section):
    side: int = Field(ge=32, le=1024)
    epochs: int = Field(ge=1)
    threshold: float = Field(ge=0, le=1)


class NewClassParams(Section):
    results: int = Field(ge=1, le=10_000)
    fewest: int = Field(ge=1)
    photos: int = Field(ge=1)
    confidence: float = Field(ge=0, le=1)
    fourier: FourierParams


class ReplayParams(Section):
    per_class: int = Field(ge=0)
    floor: float = Field(ge=0, le=1)
    pca_dimensions: int = Field(ge=1)
    queries: QueryParams
    new_classes: NewClassParams
