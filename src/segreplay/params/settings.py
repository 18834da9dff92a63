"""All of params.yaml at once, checked key by key and as a whole."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from segreplay.errors import ParamsError
from segreplay.params.base import ParamsFile, Section
from segreplay.params.caption import CaptionParams
from segreplay.params.combination import Supervision, check_combination
from segreplay.params.dataset import DatasetParams
from segreplay.params.method import MethodParams
from segreplay.params.model import ModelParams
from segreplay.params.replay import ReplayParams
from segreplay.params.run import RunParams
from segreplay.params.scenario import ScenarioParams
from segreplay.params.selector import SelectorParams
from segreplay.params.source import SourceParams
from segreplay.params.train import TrainParams

_PRESETS = {"scenario": "presets", "method": "methods", "model": "models"}  # a preset is checked once chosen


class Settings(Section):
    seed: Annotated[int, Field(ge=0, lt=2**32, strict=True)]
    dataset: DatasetParams
    scenario: ScenarioParams
    supervision: Supervision
    caption: CaptionParams
    source: SourceParams
    selector: SelectorParams
    replay: ReplayParams
    method: MethodParams
    model: ModelParams
    train: TrainParams
    run: RunParams

    @property
    def replay_budget(self) -> int:
        return 0 if self.method.queries == "none" else self.replay.per_class

    @property
    def inputs(self) -> dict[str, Path | None]:
        """The user's files and folders that the run reads, by parameter."""
        return {
            "dataset.root": self.dataset.root,
            "source.root": self.source.root if self.source.name == "folder" else None,
            "caption.file": self.caption.file,
        }

    def sections(self, keys: Iterable[str]) -> dict[str, Any]:
        """Those top-level keys and their values, as JSON can hold them."""
        return self.model_dump(mode="json", include=set(keys))


def check_params(params: ParamsFile) -> Settings:
    """Raise one error that lists every fault, or else any combination that makes no sense."""
    for key, presets in _PRESETS.items():
        if not isinstance(chosen := params.values.get(key, {}), dict):
            raise ParamsError(
                f"{params.path}: {key} is {chosen!r}, but must be a whole section. Choose a preset, "
                f"with the single quotes: -S '{key}=${{{presets}.{chosen or 'NAME'}}}'"
            )
    values = {key: value for key, value in params.values.items() if key not in _PRESETS.values()}
    settings = params.parse(values, Settings)
    check_combination(
        settings.method,
        settings.supervision,
        settings.selector,
        settings.replay,
        settings.scenario,
    )
    return settings
