"""The `method` section: what a method needs from the pipeline, and the settings of its losses."""

from typing import Any, Literal, Self, get_args

from pydantic import Field, ValidationInfo, field_validator, model_validator

from segreplay.params.base import Section

MethodName = Literal["guided", "finetune", "ilt", "mib", "recall", "recall_plus", "wilson", "lfw", "thesis"]


class Schedule(Section):
    """How long and how fast DeepLab trains in one step."""

    length: float = Field(gt=0)
    unit: Literal["epochs", "iterations", "iterations_per_class"]
    encoder_rate: float = Field(gt=0)
    decoder_rate: float = Field(gt=0)
    final_rate: float = Field(ge=0)


class NoOptions(Section):
    pass


class IltOptions(Section):
    output_kd: float = Field(ge=0)
    renormalised_kd: float = Field(ge=0)
    feature_kd: float = Field(ge=0)
    freeze_encoder: bool


class MibOptions(Section):
    unbiased_kd: float = Field(ge=0)


class RecallOptions(Section):
    background_inpainting: bool
    size_threshold: bool
    knowledge_inpainting: float | None = Field(gt=0, lt=1)
    helper_schedule: Schedule


class WilsonOptions(Section):
    warm_up: float = Field(ge=0, lt=1)
    alpha: float = Field(ge=0, le=1)


Options = NoOptions | IltOptions | MibOptions | RecallOptions | WilsonOptions
_OPTIONS: dict[str, type[Options]] = {
    "ilt": IltOptions,
    "mib": MibOptions,
    "recall": RecallOptions,
    "recall_plus": RecallOptions,
    "wilson": WilsonOptions,
    "lfw": WilsonOptions,
    "thesis": WilsonOptions,
}


class MethodParams(Section):
    name: MethodName
    family: Literal["a", "b"]
    supervision: Literal["tags", "masks"] | None
    selector: str | None
    queries: Literal["captions", "names", "none"]
    pick: Literal["ranked", "first"]
    base_loss: Literal["ce", "bce"]
    base_schedule: Schedule
    schedule: Schedule
    options: Options

    @model_validator(mode="before")
    @classmethod
    def _chosen_as_a_whole(cls, values: Any) -> Any:
        """One preset under the name of another would run with the wrong settings."""
        name = str(values.get("name")) if isinstance(values, dict) else ""
        needed = "tags" if _OPTIONS.get(name) is WilsonOptions else "masks"
        if name in get_args(MethodName) and name != "guided" and values.get("supervision") != needed:
            raise ValueError(f"Choose a method as a whole, with -S 'method=${{methods.{name}}}'")
        return values

    @field_validator("options", mode="before")
    @classmethod
    def _options_of_this_method(cls, options: Any, info: ValidationInfo) -> Any:
        if "name" not in info.data:
            return NoOptions()  # the fault in the name is the one to report
        return _OPTIONS.get(info.data["name"], NoOptions).model_validate(options)

    @model_validator(mode="after")
    def _has_sigmoid_logits(self) -> Self:
        if isinstance(self.options, WilsonOptions) and self.base_loss != "bce":
            raise ValueError(f"{self.name} reads old logits through a sigmoid, so set base_loss to bce")
        return self
