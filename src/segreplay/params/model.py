"""The `model` section: a frozen encoder with a small head, or DeepLab trained end to end."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from segreplay.params.base import Section
from segreplay.params.frozen import FrozenModel


class DeepLabModel(Section):
    name: str
    backbone: str = Field(min_length=1)
    crop: int | None = Field(ge=32, le=2048)

    def crop_side(self, family: str) -> int:
        return self.crop or (512 if family == "a" else 321)


def _of_its_kind(values: Any) -> Any:
    """Choosing the kind first reports a fault once, and not once for each kind."""
    if not isinstance(values, dict):
        return values
    deeplab = str(values.get("name")).startswith("deeplab")
    if deeplab != ("backbone" in values):
        raise ValueError(f"choose a model as a whole, with -S 'model=${{models.{values.get('name')}}}'")
    return (DeepLabModel if deeplab else FrozenModel).model_validate(values)


ModelParams = Annotated[FrozenModel | DeepLabModel, BeforeValidator(_of_its_kind)]
