"""Where copies of VOC 2012 and SBD keep their files."""

from pathlib import Path

VOC = Path("VOCdevkit/VOC2012")
SBD = Path("benchmark_RELEASE/dataset")
LISTS = Path("ImageSets/Segmentation")
_MASKS = ("SegmentationClass", "SegmentationClassAug")


def find_voc(root: Path) -> Path | None:
    """The folder in the VOC layout: `root`, or the one that VOC's archive unpacks to under it."""
    homes = (root, root / VOC.name, root / VOC)
    return next((home for home in homes if any((home / name).is_dir() for name in _MASKS)), None)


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
    return _folders(home, _MASKS, "cls")


def photo_folders(home: Path) -> list[Path]:
    return _folders(home, ("JPEGImages",), "img")


def split_lists(home: Path) -> dict[str, Path]:
    folders = (home / "splits", home / "ImageSets/SegmentationAug", home / LISTS)
    return {path.stem: path for folder in folders for path in sorted(folder.glob("[!.]*.[tT][xX][tT]"))}


def augmented_lists(home: Path) -> list[Path]:
    """The lists that make up train_aug, once VOC's val is taken out; none if SBD's are not there."""
    sbd = find_sbd(home)
    lists = [home / LISTS / "train.txt", sbd / "train.txt", sbd / "val.txt"] if sbd else []
    return lists if all(path.is_file() for path in lists) else []


def _folders(home: Path, in_voc: tuple[str, ...], in_sbd: str) -> list[Path]:
    folders = [home / name for name in in_voc]
    if sbd := find_sbd(home):
        folders.append(sbd / in_sbd)
    return [folder for folder in folders if folder.is_dir()]
