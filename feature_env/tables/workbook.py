"""Excel and OpenDocument workbooks."""

import fnmatch
import re
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from ..phrases import listed
from . import limits
from .columns import whole_if_possible
from .layout import TOP_ROWS, find_header
from .names import matches
from .numbers import file_decimal_mark
from .sheet import Column, Options, Sheet

_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d+)"[^>/]*>')  # one with content


def read_workbook(path: Path, options: Options) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook

    is_open_document = False
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            _check_size(archive, path.stat().st_size)
            is_open_document = "content.xml" in archive.namelist()
    try:
        with path.open("rb") as stream, CalamineWorkbook.from_filelike(stream) as book:
            title = _chosen(book, options)
            sheet = book.get_sheet_by_name(title, load_merged_cells=not is_open_document)
            rows = sheet.to_python()
            if not is_open_document:
                _fill_merged(rows, sheet)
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
    mark = options.decimal or file_decimal_mark(rows[header.start : TOP_ROWS])
    return Sheet(names, columns, notes + header.notes, mark)


def _check_size(archive: zipfile.ZipFile, packed_size: int) -> None:
    """A sheet is read as the whole rectangle around its cells, so measure that first."""
    size = sum(member.file_size for member in archive.infolist())
    limits.check_unpacked(size, packed_size)
    limits.check_memory(size)
    for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
        n_rows, letters = 0, set()
        with archive.open(name) as stream:
            while chunk := stream.read(1 << 20):
                if cells := _CELL.findall(chunk):
                    n_rows = max(n_rows, int(cells[-1][1]))
                    letters |= {column for column, _ in cells}
        n_columns = max(map(_column_number, letters), default=0)
        limits.check_shape(n_rows, n_columns, limits.BYTES_AN_OBJECT)


def _fill_merged(rows: list[list[Any]], sheet: Any) -> None:
    """A cell that is merged down over several rows belongs to each of them."""
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first >= top and 0 <= column - left < sheet.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]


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
        sheet = book.get_sheet_by_name(title, load_merged_cells=False)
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
