"""The lists and tables that people write by hand or save from a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path

from segreplay.datasets.classes import name_key
from segreplay.errors import DatasetError

MAX_BYTES = 200_000_000
MAX_ROWS = 2_000_000
_HEADER_WITHIN = 20
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)  # round a list that was pasted from Markdown


def read_text(path: Path, max_bytes: int = MAX_BYTES) -> str:
    if (size := path.stat().st_size) > max_bytes:
        raise DatasetError(f"{path}: {size:,} bytes is over the limit of {max_bytes:,}. Use a part of it.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise DatasetError(f"{path}: not UTF-8 text (byte {error.start}). Save it as UTF-8.") from None


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The numbered lines that are not blank or comments, without a spreadsheet's quotes and empty cells."""
    lines = enumerate((line.strip().strip(',;"').strip() for line in _rows_text(path).split("\n")), 1)
    return [(number, line) for number, line in lines if line and not line.startswith("#")]


def read_sheet(
    path: Path, columns: Mapping[str, tuple[str, ...]], required: tuple[str, ...], prose: tuple[str, ...] = ()
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line number and cells. `columns` gives the headings that each column may have.

    The header is the first row with the required columns, and it settles the separator. Of the
    named columns, only those in `prose` may hold a line break.
    """
    lines = io.StringIO(_rows_text(path)).readlines()
    one_line = set(columns) - set(prose)
    headings = {name_key(heading): column for column, names in columns.items() for heading in names}
    readings, start = [], 0
    try:
        for separator in ",;\t":
            rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
            for row in islice(rows, _HEADER_WITHIN):
                header = [headings.get(name_key(cell), cell.strip() and "other") for cell in row]
                if set(required) <= set(header):
                    readings.append((header, rows))
                    break
        if not readings:
            raise DatasetError(f"{path}: has no header row. Start it with the line: {','.join(required)}")
        header, rows = max(readings, key=lambda reading: len(reading[0]))
        if twice := [column for column in columns if header.count(column) > 1]:
            raise DatasetError(f"{path}: more than one column could be the {twice[0]}. Rename all but one.")
        end = rows.line_num
        for row in rows:
            start, end = end, rows.line_num
            if end - start > 1:  # a stray quote would swallow the rows after it
                next(csv.reader(lines[start:end], rows.dialect, strict=True))
            cells = [cell.strip() for cell in row]
            if not any(cells) or [headings.get(name_key(cell)) for cell in cells] == header:
                continue
            named = dict(zip(header, cells, strict=False))
            if any(cells[len(header) :]) or any("\n" in named.get(column, "") for column in one_line):
                raise DatasetError(
                    f"{path}, row {start + 1}: the cells do not match the header. "
                    "Put quotes round a cell that holds the separator, and close every quote."
                )
            yield start + 1, {column: named.get(column, "") for column in columns if column in header}
    except csv.Error as error:
        raise DatasetError(f"{path}, row {start + 1}: a broken cell; close every quote ({error}).") from None


def _rows_text(path: Path) -> str:
    text = read_text(path)
    if text.count("\n") > MAX_ROWS:
        raise DatasetError(f"{path}: has more than the limit of {MAX_ROWS:,} rows. Use a part of it.")
    return _FENCE.sub("", text)
