"""A model's IoU on a dataset's validation masks."""

from dataclasses import dataclass
from pathlib import Path

from segreplay.api.places import StrPath, open_store
from segreplay.datasets.prepare import validation_set
from segreplay.evaluation.confusion import mean_ious
from segreplay.evaluation.summary import rounded
from segreplay.model_folder import read_model
from segreplay.models.checkpoint import load_checkpoint


@dataclass(frozen=True)
class Evaluation:
    """In percent. A class without validation pixels has None, and so has a mean over no class."""

    miou: dict[str, float | None]  # all; old: the classes of step 0; new: those added since
    iou: dict[str, float | None]  # by class name, in learning order
    images: int


def evaluate(
    model: StrPath, dataset: StrPath, *, split: str | None = None, store: StrPath | None = None
) -> Evaluation:
    """Classes are matched by name, and the pixels of those that the model lacks are skipped."""
    folder, cache = read_model(Path(model)), open_store(store)
    validation = validation_set(Path(dataset), folder.classes, cache, split)
    from segreplay.evaluation.evaluate import evaluate as score

    scores = score(load_checkpoint(folder.checkpoint), validation, cache)
    means = mean_ious(scores.iou, len(folder.memories[0].notes.classes))
    return Evaluation(
        {group: rounded(value) for group, value in means.items()},
        dict(zip(scores.classes, map(rounded, scores.iou), strict=True)),
        scores.images,
    )
