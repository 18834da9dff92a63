"""The parameters of `train` and `add-class`: the defaults, then the model's own, then the caller's."""

import os
from collections.abc import Iterable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

from segreplay.errors import ParamsError
from segreplay.params.base import ParamsFile
from segreplay.params.overrides import apply_overrides, load_params
from segreplay.params.settings import Settings, check_params

WEB_SOURCES = ("flickr", "wikimedia")
_INHERITED = ("seed", "caption", "selector", "replay", "method", "model", "train")


def base_settings(dataset: Path, classes: Iterable[str], overrides: Iterable[str]) -> Settings:
    params, order = apply_overrides(_defaults(), overrides), list(classes)
    params.values["dataset"]["root"] = dataset
    params.values["scenario"] |= {"name": "base", "order": order, "base": len(order) or "all", "steps": {}}
    return check_params(params)


def later_settings(saved: Mapping[str, Any], source: str | None, overrides: Iterable[str]) -> Settings:
    params = _defaults()
    params.values |= {key: deepcopy(saved[key]) for key in _INHERITED}
    # Not the endpoints: a model may come from someone else, and the user's key must not go where it says.
    params.values["source"] |= {key: saved["source"][key] for key in ("name", "root")}
    if saved["caption"]["file"]:  # it describes the old photos
        params.values["caption"] |= {"name": "vocabulary", "file": None}
    if source in WEB_SOURCES:
        params.values["source"]["name"] = source
    elif source is not None:
        params.values["source"] |= {"name": "folder", "root": Path(source).absolute()}
    apply_overrides(params, overrides)
    settings = check_params(params)
    if saved_settings(settings)["model"] != saved["model"]:
        raise ParamsError("`model` is fixed once step 0 is trained. Leave it, or start again with `train`.")
    return settings


def saved_settings(settings: Settings) -> dict[str, Any]:
    return settings.sections([*_INHERITED, "source"])


def _defaults() -> ParamsFile:
    params = load_params()
    params.path = Path("parameters")  # what errors name: the fault is the caller's, not the file's
    params.values["source"]["root"] = os.devnull  # the demo's drawings must not stand in for real photos
    return params
