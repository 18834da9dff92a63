"""Reading params.yaml into frozen types, with errors that list the valid choices."""

from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
    model_validator,
)
from ruamel.yaml import YAML, YAMLError

from segreplay.errors import ParamsError


class Section(BaseModel):
    """One mapping of params.yaml. Values live in that file alone, so fields have no defaults."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, values: Any) -> Any:
        for key in values if isinstance(values, dict) else ():
            if key not in cls.model_fields:
                near = get_close_matches(str(key), cls.model_fields, n=1)
                hint = f" (did you mean {near[0]}?)" if near else ""
                raise ValueError(f"unknown key {key}{hint}; the keys are {', '.join(cls.model_fields)}")
        return values

    @field_validator("*", mode="before")
    @classmethod
    def _no_silent_conversion(cls, value: Any, info: ValidationInfo) -> Any:
        kind = cls.model_fields[str(info.field_name)].annotation
        if isinstance(value, bool) and kind is not bool:
            raise ValueError("this is no switch; give a value")
        if value == "" and Path in (kind, *get_args(kind)):
            raise ValueError("give a path")
        return value


def parse_yaml(text: str | bytes) -> Any:
    """With DVC's own parser, which reads YAML 1.2: `1e-3` is a number there, and `no` a word."""
    return YAML(typ="safe").load(text)


class ParamsFile:
    def __init__(self, path: Path = Path("params.yaml")) -> None:
        self.path = path
        try:
            self.values: dict[str, Any] = parse_yaml(path.read_bytes())
        except YAMLError as error:
            raise ParamsError(f"{path}: not valid YAML. Mend it: {error}") from error
        if not isinstance(self.values, dict):
            raise ParamsError(f"{path}: holds no parameters. Start from a copy of the default params.yaml.")

    def get[T](self, key: str, kind: type[T]) -> T:
        if key not in self.values:
            raise ParamsError(f"{self.path}: {key} is missing. Copy it from the default params.yaml.")
        return self.parse(self.values[key], kind, key)

    def parse[T](self, value: Any, kind: type[T], *keys: str) -> T:
        """`keys` say where in the file the value stands. One error lists every fault."""
        try:
            return TypeAdapter(kind).validate_python(value)
        except ValidationError as error:
            raise ParamsError("\n".join(self._describe(keys, fault) for fault in error.errors())) from None

    def _describe(self, keys: tuple[str, ...], fault: Any) -> str:
        name = ".".join([*keys, *map(str, fault["loc"])])
        if fault["type"] == "missing":
            return f"{self.path}: {name} is missing. Copy it from the default params.yaml."
        value = "" if isinstance(fault["input"], dict) else f" is {fault['input']!r}"
        parts = [str(self.path), name + value, fault["msg"].removeprefix("Value error, ")]
        return ": ".join(filter(None, parts))
