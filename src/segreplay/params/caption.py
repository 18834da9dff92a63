"""The `caption` section of params.yaml."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from segreplay.params.base import Section


class TransformersParams(Section):
    model: str
    instruction: str


class OpenFlamingoParams(Section):
    checkpoint: str
    language_model: str
    vision_model: str
    vision_weights: str
    cross_attention_every: PositiveInt
    prompt: str


class CaptionParams(Section):
    name: Literal["vocabulary", "file", "transformers", "openflamingo"]
    file: Path | None
    beams: PositiveInt
    max_new_tokens: PositiveInt
    batch_size: PositiveInt
    transformers: TransformersParams
    openflamingo: OpenFlamingoParams

    @model_validator(mode="after")
    def _file_goes_with_its_captioner(self) -> Self:
        if self.name == "file" and self.file is None:
            raise ValueError("the captioner `file` needs caption.file, a CSV of image and caption")
        if self.name != "file" and self.file is not None:
            raise ValueError("caption.file would not be read. Set caption.name=file, or caption.file=null")
        return self
