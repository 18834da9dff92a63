"""A new user's trial, through the command and with its defaults.

Train on the first three quarters of the dataset's classes, delete that data and the store, then add one
class from a folder of photos that show it and another from its name alone. On VOC's classes these are
"train" and "sofa". Scoring has a store of its own, so that it saves the other commands no time.
"""

import json
import shutil
from pathlib import Path

from benchmarks.command_line import segreplay
from benchmarks.harness import header, options, row, scratch
from segreplay.datasets.dataset import read_dataset
from segreplay.datasets.demo import write_demo
from segreplay.params.dataset import DatasetParams
from segreplay.params.overrides import load_params
from segreplay.store import Store


def choose_classes(root: Path, photos: Path) -> tuple[list[str], str, str]:
    """The first classes and the two to add. Copies the training photos of the first addition to `photos`."""
    params = load_params().get("dataset", DatasetParams).model_copy(update={"root": root})
    dataset = read_dataset(params, Store(scratch()))
    names = [info.name for info in dataset.classes]
    shown, named = ("train", "sofa") if {"train", "sofa"} <= set(names) else names[-2:]
    for record in dataset.training:
        if names.index(shown) in record.drawn | record.tags:
            shutil.copy(record.photo.path, photos)
    return names[1 : 1 + (len(names) - 1) * 3 // 4], shown, named


def main() -> None:
    given, work, photos, scoring = options(__doc__), scratch(), scratch(), scratch()
    if given.quick:
        write_demo(work, size=0.3)
    dataset, web = (work / "dataset", work / "web") if given.quick else (given.dataset, given.web)
    short = ["-S", "train.frozen.base_iterations=50", "-S", "train.frozen.iterations=30"] * given.quick
    first, shown, named = choose_classes(dataset, photos)
    header(
        "Command",
        "Seconds",
        f"mIoU of the {len(first)} first classes",
        f"IoU {shown}",
        f"IoU {named}",
        "evaluate, s",
    )

    def run(label: str, *command: str | Path, out: str) -> str:
        seconds, printed = segreplay(*command, "-o", work / out, store=work / "store")
        scoring_seconds, text = segreplay("evaluate", work / out, dataset, "--json", store=scoring)
        result = json.loads(text)
        ious = [result["miou"]["old"], result["iou"].get(shown, "-"), result["iou"].get(named, "-")]
        row(label, f"{seconds:.0f}", *ious, f"{scoring_seconds:.0f}")
        return printed

    copy = shutil.copytree(dataset, work / "copy", copy_function=lambda old, new: Path(new).symlink_to(old))
    run("train", "train", copy, "--classes", ",".join(first), *short, out="first")
    shutil.rmtree(copy)
    shutil.rmtree(work / "store")
    label = f"add-class {shown}, from {len(list(photos.iterdir()))} photos"
    said = run(label, "add-class", work / "first", shown, "--images", photos, "--source", web, out="second")
    label = f"add-class {named}, from its name"
    said += "\n" + run(label, "add-class", work / "second", named, "--source", web, out="third")
    print(f"\n{said}")


if __name__ == "__main__":
    main()
