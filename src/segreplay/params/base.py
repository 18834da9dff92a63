"""Reading params.yaml into frozen types, with errors that list the valid choices."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, TypeAdapter, ValidationError, model_validator

from segreplay.errors import ParamsError

T = TypeVar("T")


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


class _Loader(yaml.CSafeLoader):
    """DVC reads YAML 1.2, where 1e-3 is a number."""


_Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]+[eE][-+]?\d+$"), None)


class ParamsFile:
    """Hands out one top-level key at a time, so that a stage reads only what it declares."""

    def __init__(self, path: Path = Path("params.yaml")) -> None:
        self.path = path
        try:
            self.values: dict[str, Any] = yaml.load(path.read_bytes(), _Loader)
        except yaml.YAMLError as error:
            raise ParamsError(f"{path}: not valid YAML. Mend it: {error}") from error
        if not isinstance(self.values, dict):
            raise ParamsError(f"{path}: holds no parameters. Start from a copy of the default params.yaml.")

    def get(self, key: str, kind: type[T]) -> T:
        if key not in self.values:
            raise ParamsError(f"{self.path}: {key} is missing. Copy it from the default params.yaml.")
        try:
            return TypeAdapter(kind).validate_python(self.values[key])
        except ValidationError as error:
            raise ParamsError("\n".join(self._describe(key, fault) for fault in error.errors())) from None

    def _describe(self, key: str, fault: Any) -> str:
        name = ".".join([key, *map(str, fault["loc"])])
        value = "" if isinstance(fault["input"], dict) else f" is {fault['input']!r}"
        return f"{self.path}: {name}{value}: {fault['msg'].removeprefix('Value error, ')}"
