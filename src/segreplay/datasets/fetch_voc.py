"""PASCAL VOC 2012 and the Semantic Boundaries Dataset (SBD), fetched into one dataset."""

from pathlib import Path, PurePosixPath

from segreplay.datasets.archives import Archive, install
from segreplay.datasets.sheets import read_lines
from segreplay.datasets.voc import LISTS, SBD, VOC, augmented_lists, find_voc, is_augmented
from segreplay.errors import DatasetError
from segreplay.files import write_text
from segreplay.progress import say

VOC_ARCHIVE = Archive(
    "VOC2012",
    "https://thor.robots.ox.ac.uk/pascal/VOC/voc2012/VOCtrainval_11-May-2012.tar",
    "6cd6e144f989b92b3379bac3b3de84fd",
    VOC,
)
SBD_ARCHIVE = Archive(
    "SBD",
    "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/semantic_contours/benchmark.tgz",
    "82b4d87ceb2ed10f6038a1cba92111cb",
    SBD,
)


def fetch_voc(folder: Path, voc: str | None = None, sbd: str | None = None) -> Path:
    """Fetch whichever of the two the folder lacks, and return the dataset's root.

    `voc` and `sbd` are a mirror's URL or a local archive, in place of the official URL.
    """
    home = find_voc(folder)
    if home is None:
        install(VOC_ARCHIVE._replace(location=voc or VOC_ARCHIVE.location), folder, lambda name: True)
        home = folder / VOC
    if is_augmented(home):
        say(f"{folder} already holds VOC with SBD's masks, and is used as it is.")
        return folder
    if not all((home / LISTS / name).is_file() for name in ("train.txt", "val.txt")):
        raise DatasetError(
            f"{home}: has masks, but not VOC's {LISTS}/train.txt and val.txt. Use a new folder."
        )

    def needed(name: PurePosixPath) -> bool:
        """VOC has SBD's photos too, and no step reads its instance masks."""
        if name.parent.name == "img":
            return not (home / "JPEGImages" / name.name).exists()
        return name.parent.name != "inst"

    install(SBD_ARCHIVE._replace(location=sbd or SBD_ARCHIVE.location), folder, needed)
    _write_train_aug(home)
    return folder


def _write_train_aug(home: Path) -> None:
    target = home / LISTS / "train_aug.txt"
    if not target.exists():
        listed = {line for path in augmented_lists(home) for _, line in read_lines(path)}
        kept = listed - {line for _, line in read_lines(home / LISTS / "val.txt")}
        write_text(target, "".join(f"{name}\n" for name in sorted(kept)))
        say(f"train_aug has {len(kept):,} images; {len(listed - kept):,} more are in val, and are left out.")
