"""Excel and OpenDocument workbooks."""

import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from . import limits
from .columns import whole_if_possible
from .layout import TOP_ROWS, find_header
from .names import matches
from .sheet import Column, Options, Sheet, listed

_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>]*[^/>]>')


def read_workbook(path: Path, options: Options) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    if zipfile.is_zipfile(path):
        _check_size(path)
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            title = _chosen(book, options)
            rows = book.get_sheet_by_name(title).to_python()
            others = len(book.sheet_names) > 1
    except CalamineError as error:
        raise ValueError(f"It is not a readable workbook: {error}.") from None
    header = find_header(rows[:TOP_ROWS], options.target)
    if len(rows) <= header.start:
        raise ValueError("It has a header, but no rows of data.")
    columns = [_column(cells) for cells in zip(*rows[header.start :], strict=True)]
    names = header.names or [f"column {at + 1}" for at in range(len(columns))]
    names = [re.sub(r"^(\d+)\.0$", r"\1", name) for name in names]  # numbers are stored as floats
    notes = [f"Read the sheet {title!r}; --sheet picks another."] if others else []
    return Sheet(names, columns, notes + header.notes, options.decimal)


def _check_size(path: Path) -> None:
    """A sheet is read as the whole rectangle around its cells, so measure that first."""
    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        limits.check_unpacked(size, path.stat().st_size)
        limits.check_memory(size)
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                n_rows, letters = 0, set()
                with archive.open(name) as stream:
                    while chunk := stream.read(1 << 20):
                        if cells := _CELL.findall(chunk):
                            n_rows = max(n_rows, int(cells[-1][1]))
                            letters |= {column for column, _ in cells}
                n_columns = max(map(_column_number, letters), default=0)
                limits.check_shape(n_rows, n_columns, limits.BYTES_AN_OBJECT)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(letters[::-1]))


def _chosen(book: Any, options: Options) -> str:
    """The sheet that was asked for, else the first with the target, else the largest."""
    titles: list[str] = book.sheet_names
    if options.sheet is not None:
        if not (found := matches(options.sheet, titles)):
            raise ValueError(f"It has no sheet {options.sheet!r}, only {listed(titles, 10)}.")
        return found[0]
    if len(titles) == 1:
        return titles[0]
    sizes = {}
    for title in titles:
        sheet = book.get_sheet_by_name(title)
        sizes[title] = sheet.height * sheet.width
        if options.target and sheet.height > 3 and sheet.width > 1:
            top = sheet.to_python(nrows=TOP_ROWS)
            if matches(options.target, find_header(top, options.target).names or []):
                return title
    return max(sizes, key=sizes.__getitem__)


def _column(cells: tuple[Any, ...]) -> Column:
    if all(type(cell) in (float, int) or cell == "" for cell in cells):
        return whole_if_possible(
            np.array([np.nan if cell == "" else cell for cell in cells], float)
        )
    return np.array([c if type(c) in (float, int) else str(c) for c in cells], object)
