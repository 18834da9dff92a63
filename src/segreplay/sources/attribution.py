"""Credit for the photos, in a file that is safe to open in a spreadsheet."""

import csv
import re
from pathlib import Path

import pyarrow as pa

from segreplay.files import atomic_path

FLICKR_NOTICE = "This product uses the Flickr API but is not endorsed or certified by SmugMug, Inc."

_COLUMNS = ("url", "title", "page", "author", "licence", "sha256")
# A spreadsheet runs a cell that starts like this as a formula, even in quotes. One that expects other
# separators also starts a cell after a semicolon, a tab or a line break.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"']*[-=+@])""")
_GUARD = re.compile(_FORMULA.pattern + "'")


def write_attribution(path: Path, rows: pa.Table) -> None:
    """A line of credit for each distinct photo among the rows."""
    credits = rows.select([name for name in _COLUMNS if name in rows.column_names])
    photos = {row["sha256"]: row for row in credits.to_pylist() if row["sha256"]}
    write_csv(path, pa.Table.from_pylist(list(photos.values()), credits.schema))


def write_csv(path: Path, table: pa.Table) -> None:
    """Write a table of texts, with an apostrophe before whatever could pass for a formula."""
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow(table.column_names)
        writer.writerows(
            [_FORMULA.sub("'", cell or "") for cell in row.values()] for row in table.to_pylist()
        )


def unguarded(cell: str) -> str:
    """The text that `write_csv` was given."""
    return _GUARD.sub("", cell)
