"""Captions that the user supplies: a CSV with a column for the image and one for its caption."""

from collections.abc import Sequence
from pathlib import Path

from segreplay.datasets.folder import Folder
from segreplay.datasets.sheets import read_sheet
from segreplay.errors import DatasetError
from segreplay.images import Photo

MAX_CAPTION = 10_000  # characters
_COLUMNS = {
    "image": ("image", "image id", "image name", "photo", "file", "filename", "path"),
    "caption": ("caption", "captions", "text", "description"),
}


def supplied_captions(file: Path, photos: Sequence[Photo]) -> list[str]:
    """Each photo's first caption in the file. Rows for other photos are passed over."""
    if not file.is_file():
        raise DatasetError(f"{file}: no such file. Set caption.file to a CSV of image and caption.")
    # With whole paths as their names, a row for val/1.jpg cannot be taken for train/1.jpg.
    folder = Folder(Path(), dict.fromkeys(photo.path for photo in photos))
    captions: dict[Path, str] = {}
    for row, cells in read_sheet(file, _COLUMNS, ("image", "caption"), prose=("caption",)):
        caption = " ".join(cells["caption"].split())
        if len(caption) > MAX_CAPTION:
            raise DatasetError(
                f"{file}, row {row}: over the limit of {MAX_CAPTION:,} characters. Shorten it."
            )
        try:
            path = folder.find(cells["image"])
        except DatasetError as error:
            raise DatasetError(f"{file}, row {row}: {error} Or name its folder too.") from None
        if path and caption:
            captions.setdefault(path, caption)
    if lacking := [path for path in folder.paths if path not in captions]:
        raise DatasetError(
            f"{file}: has no caption for {len(lacking):,} of {len(folder.paths):,} training photos, such as "
            f"{', '.join(map(str, lacking[:3]))}. Give each a row, with its file name or the end of its path."
        )
    return [captions[photo.path] for photo in photos]
