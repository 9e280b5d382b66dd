"""Find the table on the page: its header, and the rows around and within it that are not data."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..phrases import counted, listed
from .names import matches
from .numbers import read_number
from .sheet import Column, Sheet
from .spelling import NO_NUMBER, tidy

TOP_ROWS = 200  # the header is looked for among these
_EDGE = 25  # of a wide table, this many columns at each end are enough to tell a row's kind
_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|summe|gesamt|totale?|average|mean|median|合计|итого):?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    """The columns' names (None if the file has none), and the first row of data."""

    names: list[str] | None
    start: int
    notes: list[str]


class _Body:
    """What the lower rows say about each column, and so about which rows are data."""

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        lower = rows[len(rows) // 2 :]
        width = max(map(len, lower))
        self.numeric, self.repeating = [], {}
        for at in sorted({*range(min(width, _EDGE)), *range(max(0, width - _EDGE), width)}):
            cells = [cell for row in lower if (cell := _value(row, at))]
            if sum(read_number(cell) is not None for cell in cells) > len(cells) / 2:
                self.numeric.append(at)
            elif len(set(cells)) < len(cells):
                self.repeating[at] = Counter(_value(row, at) for row in rows)

    def words(self, row: list[str]) -> int:
        """How many of the numeric columns hold something else here."""
        return sum(bool(_value(row, at)) and not read_number(row[at]) for at in self.numeric)

    def numbers(self, row: list[str]) -> int:
        return sum(bool(_value(row, at) and read_number(row[at])) for at in self.numeric)

    def labels(self, row: list[str]) -> list[bool]:
        """For each of the row's categories, whether a different row has it too."""
        copies = self.rows.count(row)
        cells = ((_value(row, at), seen) for at, seen in self.repeating.items())
        return [seen[cell] > copies for cell, seen in cells if cell]

    def holds(self, row: list[str]) -> bool:
        known = self.labels(row)
        if self.numeric:
            return self.numbers(row) > self.words(row) or (any(known) and not self.words(row))
        return sum(known) > len(known) / 2


def _value(row: list[str], at: int) -> str:
    return row[at] if at < len(row) and row[at].lower() not in NO_NUMBER else ""


def find_header(top: Sequence[Sequence[Any]], target: str | None) -> Header:
    """The header is the fullest row above the data: not a title, nor a row of groups or units."""
    rows = [[tidy(cell) for cell in row] for row in top]
    filled = [sum(map(bool, row)) for row in rows]
    used = [at for at, count in enumerate(filled) if count]
    if not used:
        raise ValueError("It is empty.")
    body = _Body([rows[at] for at in used])
    lower = used[len(used) // 2 :]
    usual = np.median([filled[at] for at in lower])
    width = max(len(rows[at]) for at in lower)
    wide = [at for at in used if filled[at] > usual / 2]
    first = next(
        (at for at in wide if body.holds(rows[at]) and rows[at][0][:1] != "#"), wide[0] + 1
    )

    def fitness(at: int) -> tuple[int, bool, bool, int]:
        adjoins_data = at + 1 < len(rows) and filled[at + 1] > 0
        n_names = filled[at] + (not rows[at][0])  # a saved index has no name
        return min(n_names, width), rows[at][0][:1] != "#", adjoins_data, -at

    head = max((at for at in wide if at < first), key=fitness, default=first)
    if head < first < len(rows) and filled[head] < filled[first] - 1 and not body.words(rows[head]):
        head = first  # a title, over names that are numbers
    if target and not matches(target, rows[head]):
        naming = [at for at in wide if body.words(rows[at]) > 1 and matches(target, rows[at])]
        head = naming[0] if naming else head  # below details that look like data
    notes = []
    if above := [at for at in used if at < head]:
        notes.append(f"Skipped {counted(len(above), 'line')} above the table.")
    if head == first and target not in rows[head] and _is_nameless(rows[head], body):
        notes.append("The first row is data, so the columns are named 'column 1' and so on.")
        return Header(None, head, notes)
    start = head + 1
    for at in [at for at in used if at > head][:3]:
        row = rows[at]
        if not body.words(row) or body.numbers(row) or any(body.labels(row)):
            break
        notes.append(f"Skipped a row of units or remarks below the header: {listed(row, 3)}.")
        start = at + 1
    names = rows[head]
    return Header([names[0].removeprefix("# "), *names[1:]], start, notes)


def _is_nameless(row: list[str], body: _Body) -> bool:
    """Whether a first row that is mostly like the data is data. Names can be 0, 1, 2 or years."""
    if body.words(row) or not all(body.labels(row)):
        return False
    cells = [cell for cell in row if cell]
    counts_up = all(map(str.isdecimal, cells)) and (np.diff(list(map(float, cells))) == 1).all()
    return not (counts_up and len(cells) > 2)


def drop_other_rows(sheet: Sheet) -> None:
    """Drop empty rows, repeats of the header, remarks on a line of their own, and totals."""
    columns, n_rows = sheet.columns, len(sheet.columns[0])
    bare = np.arange(n_rows)  # rows with nothing after their first cell
    for column in columns[:0:-1]:
        if len(bare):
            bare = bare[_is_blank(column[bare])]
    is_empty = _is_blank(columns[0][bare])
    keep = np.ones(n_rows, bool)
    keep[bare[is_empty]] = False

    def drop(rows: Indices, what: str) -> None:
        if len(rows):
            keep[rows] = False
            sheet.notes.append(f"Skipped {counted(len(rows), 'row')} {what}.")

    if columns[0].dtype.kind == "O" and len(columns) > 2 and len(lone := bare[~is_empty]):
        elsewhere = set(np.delete(columns[0], bare))
        remarks = [row for row in lone if columns[0][row] not in elsewhere]
        drop(np.array(remarks), f"with only a remark: {listed(columns[0][remarks], 2)}")
    if any(sheet.names[1:]) and all(column.dtype.kind == "O" for column in columns[1:]):
        repeats = np.flatnonzero(keep)
        for name, column in zip(sheet.names, columns, strict=True):
            repeats = repeats[(column[repeats] == name) | (not name)]
        named = zip(sheet.names, columns, strict=True)
        if len(repeats) and any((column == name).sum() == len(repeats) for name, column in named):
            drop(repeats, "repeating the header")  # the names are not just common values
    for row in np.flatnonzero(keep)[:-4:-1]:
        if not (word := _summary_word(columns, row)):
            break
        drop(np.array([row]), f"of {word!r} below the data")
    if not keep.all():
        sheet.take(keep)


def _is_blank(column: Column) -> Array:
    blank: Array = pd.isna(column)
    if column.dtype.kind == "O":
        blank |= np.array([not tidy(cell) for cell in column], bool)
    return blank


def _summary_word(columns: list[Column], row: int) -> str | None:
    """The word that opens a row of totals: one that its column holds nowhere else."""
    for column in columns:
        if not _is_blank(column[row : row + 1])[0]:
            word = tidy(column[row])
            return word if _SUMMARY.fullmatch(word) and (column == column[row]).sum() == 1 else None
    return None
