"""The default parameters, changed the way `dvc exp run -S` changes them."""

import re
from collections.abc import Iterable
from copy import deepcopy
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError

from segreplay.errors import ParamsError
from segreplay.params.base import ParamsFile, parse_yaml

DEFAULTS = Path(__file__).parent.parent / "defaults.yaml"
_PRESETS = ("presets.", "methods.", "models.")


def load_params(overrides: Iterable[str] = (), path: Path = DEFAULTS) -> ParamsFile:
    return apply_overrides(ParamsFile(path), overrides)


def apply_overrides(params: ParamsFile, overrides: Iterable[str]) -> ParamsFile:
    """Change `params` by each `selector.n=-1` or `scenario=${presets.10-1}`, in order, and return it.

    Changes to the presets themselves come first, since DVC copies a preset last.
    """
    for override in sorted(overrides, key=lambda override: not override.startswith(_PRESETS)):
        key, equals, text = override.partition("=")
        if not equals:
            raise ParamsError(f"{override}: gives no value. Write KEY=VALUE, such as selector.n=-1.")
        parent, name = _find(params.values, key, override)
        parent[name] = _value(params.values, text, override)
    return params


def write_overrides(path: Path, overrides: Iterable[str]) -> None:
    """Change the file itself, and keep its comments."""
    params, keeping_comments = ParamsFile(path), YAML()
    params.values = keeping_comments.load(path)
    keeping_comments.dump(apply_overrides(params, overrides).values, path)


def _value(values: dict[str, Any], text: str, override: str) -> Any:
    if reference := re.fullmatch(r"\$\{(.+)\}", text):
        parent, name = _find(values, reference[1], override)
        return deepcopy(parent[name])
    try:
        return parse_yaml(text)
    except YAMLError as error:
        raise ParamsError(f"{override}: the value is not valid YAML. Put it in quotes.") from error


def _find(values: Any, key: str, override: str) -> tuple[dict[str, Any], str]:
    """The mapping that holds a dotted key, and the key's last part."""
    for name in key.split("."):
        parent = values if isinstance(values, dict) else {}
        if name not in parent:
            raise ParamsError(
                f"{override}: there is no {name}; choose from {', '.join(parent) or 'nothing'}."
            )
        values = parent[name]
    return parent, name
