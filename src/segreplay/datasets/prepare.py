"""From a user's folders to the data of each step. Every file is checked here, before any model loads."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from segreplay.datasets.classes import ClassInfo, name_key
from segreplay.datasets.dataset import Dataset, read_dataset
from segreplay.datasets.faults import Faults
from segreplay.datasets.folder import Folder
from segreplay.datasets.listing import Entry
from segreplay.datasets.scan import scan
from segreplay.datasets.scenario import Scenario, example_of
from segreplay.datasets.steps import IGNORE, Example, StepData, Supervision
from segreplay.errors import DatasetError
from segreplay.params.dataset import DatasetParams
from segreplay.params.scenario import ScenarioParams
from segreplay.progress import say
from segreplay.store import Store


class Prepared(NamedTuple):
    steps: list[StepData]
    validation: StepData
    counts: dict[str, Any]


def prepare(
    dataset: DatasetParams, scenario: ScenarioParams, supervision: Supervision, store: Store
) -> Prepared:
    """`supervision` is that of the steps after 0, which always has masks."""
    data = read_dataset(dataset, store)
    plan = Scenario.of(scenario, data.classes)
    steps = [_step(plan, k, data, supervision if k else "masks") for k in range(len(plan.ends))]
    validation = _scorable(plan.validation(data.validation), data)
    if unused := [data.classes[class_id].name for class_id in plan.order[plan.ends[-1] :]]:
        say(f"Scenario {scenario.name} leaves {len(unused)} classes unlearned: {', '.join(unused)}.")
    counts = {
        "with_masks": sum(record.mask is not None for record in data.training),
        "with_tags_only": sum(record.mask is None for record in data.training),
        "validation": len(data.validation),
        "also_in_validation": data.also_in_validation,
        "steps": {f"step{step.number}": len(step.examples) for step in steps},
    }
    return Prepared(steps, validation, counts)


def tagged_step(folder: Path, known: tuple[ClassInfo, ...], new: ClassInfo, number: int) -> StepData:
    """A step whose photos all show `new`. `known` are the model's classes, background first."""
    photos = Folder.of_photos(folder)
    if not photos.paths:
        raise DatasetError(f"{folder}: holds no photos. Give a folder of photos that show {new.name}.")
    records = scan([Entry(photos.name(path), path, None) for path in photos.paths], None, Faults())
    distinct = {record.photo.sha256: record for record in records}.values()
    examples = tuple(Example(r.id, r.photo, r.width, r.height, (len(known),)) for r in distinct)
    return StepData(number, (*known, new), len(known), "tags", "overlapped", examples)


def validation_set(
    root: Path, classes: tuple[ClassInfo, ...], store: Store, split: str | None = None
) -> StepData:
    """The dataset's validation split in a model's channels, matched by name. Other classes are ignored."""
    usual = DatasetParams(root=root, train_split=None, val_split=split, val_fraction=0.2, synonyms=True)
    data = read_dataset(usual, store, validation_only=True)
    channels = {name_key(info.name): channel for channel, info in enumerate(classes)}
    table = np.array([0, *(channels.get(name_key(info.name), IGNORE) for info in data.classes[1:]), IGNORE])
    if table.max() == 0:
        raise DatasetError(
            f"{root}: has none of the model's classes ({', '.join(info.name for info in classes[1:])}). "
            "Use the same names in its class list."
        )
    examples = tuple(example_of(record, table) for record in data.validation)
    return _scorable(StepData(0, classes, 1, "masks", "overlapped", examples), data)


def _step(plan: Scenario, number: int, data: Dataset, supervision: Supervision) -> StepData:
    step = plan.step(number, data.training, supervision)
    if supervision == "names":
        return step
    seen = Counter(channel for example in step.examples for channel in example.classes)
    absent = ", ".join(info.name for c, info in enumerate(step.classes) if c >= step.n_old and not seen[c])
    if not step.examples:
        alone = (
            "" if plan.protocol == "overlapped" else f" without a later class, as {plan.protocol} requires"
        )
        remedy = "Masks read 255 as void, unless the class list has it as an id. " if number == 0 else ""
        raise DatasetError(
            f"{data.root}: step {number} has no images: no training image with {supervision} shows "
            f"{absent or 'a class'}{alone}. {remedy}Add such images, or change the classes of the step."
        )
    if absent:
        say(f"Step {number} has no training image of {absent}, which the model will therefore not learn.")
    return step


def _scorable(validation: StepData, data: Dataset) -> StepData:
    if not validation.examples:
        raise DatasetError(
            f"{data.root}: has no images to validate on. Add some with masks, in a split named val."
        )
    return validation
