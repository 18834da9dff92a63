"""Where copies of VOC 2012 and SBD keep their files."""

from pathlib import Path

VOC = Path("VOCdevkit/VOC2012")
SBD = Path("benchmark_RELEASE/dataset")
LISTS = Path("ImageSets/Segmentation")


def find_voc(root: Path) -> Path | None:
    """The folder in the VOC layout: `root`, or the one that VOC's archive unpacks to under it."""
    homes = (root, root / VOC.name, root / VOC)
    return next((h for h in homes if (h / "JPEGImages").is_dir() or (h / "SegmentationClass").is_dir()), None)


def find_sbd(home: Path) -> Path | None:
    """The folder with SBD's `cls`. Only a folder named VOC2012 has its neighbours searched."""
    places = [home, home / SBD]
    if home.name == VOC.name:
        above = home.absolute().parent
        places += [above / SBD, above.parent / SBD, above / "VOCaug/dataset"]
    return next((place for place in places if (place / "cls").is_dir()), None)


def is_augmented(home: Path) -> bool:
    return (home / "SegmentationClassAug").is_dir() or find_sbd(home) is not None


def mask_folders(home: Path) -> list[Path]:
    """In order of preference: VOC's own masks mark object borders as void, and SBD's do not."""
    folders = [home / "SegmentationClass", home / "SegmentationClassAug"]
    if sbd := find_sbd(home):
        folders.append(sbd / "cls")
    return [folder for folder in folders if folder.is_dir()]


def split_lists(home: Path) -> dict[str, Path]:
    folders = (home / "splits", home / "ImageSets/SegmentationAug", home / LISTS)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.[tT][xX][tT]"))}


def augmented_lists(home: Path) -> list[Path]:
    """The lists that make up train_aug, once VOC's val is taken out; none if SBD's are not there."""
    sbd = find_sbd(home)
    lists = [home / LISTS / "train.txt", sbd / "train.txt", sbd / "val.txt"] if sbd else []
    return lists if all(path.is_file() for path in lists) else []
