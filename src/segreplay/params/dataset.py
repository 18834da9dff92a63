from pathlib import Path

from pydantic import Field

from segreplay.params.base import Section


class DatasetParams(Section):
    root: Path
    train_split: str | None
    val_split: str | None
    val_fraction: float = Field(gt=0, lt=1)
    synonyms: bool
