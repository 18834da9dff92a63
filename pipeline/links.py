"""The user's files, through the links that the `inputs` stage made."""

from pathlib import Path

from segreplay import layout
from segreplay.datasets.steps import StepData, read_step
from segreplay.images import Photo
from segreplay.params.caption import CaptionParams
from segreplay.params.source import SourceParams


def dataset_root() -> Path:
    return layout.DATASET_LINK.resolve()


def linked_source(source: SourceParams) -> SourceParams:
    """After the crawl this only tells where a photo with a given hash lies, so it changes no result."""
    return source.model_copy(update={"root": layout.SOURCE_LINK.resolve()})


def linked_caption(caption: CaptionParams) -> CaptionParams:
    return caption.model_copy(update={"file": caption.file and layout.CAPTIONS_LINK.resolve()})


def read_steps(folder: Path) -> list[StepData]:
    return [read_step(path, dataset_root()) for path in layout.step_files(folder)]


def training_photos() -> list[Photo]:
    return list(dict.fromkeys(one.photo for step in read_steps(layout.PREPARED) for one in step.examples))
