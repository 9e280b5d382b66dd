"""Give a raw column its type: numbers, dates or a category. Text is read once a distinct value."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from ..phrases import listed
from .dates import looks_like_date, read_dates
from .numbers import decimal_mark, read_number
from .sheet import Column
from .spelling import NO_NUMBER, folded, missing_among, tidy

_TRIAL = 200  # distinct values that are tried before all are read as numbers or dates
_MOST_LABELS = 10_000  # more are ids or free text, and are not respelled
_LONG_CODE = re.compile(r"\d{16,}")  # a float would round it
_ZERO_LED = re.compile(r"0\d")


@dataclass
class Typist:
    """Types the columns of one file, and remembers what it did for the notes.

    Attributes:
        done: for each sentence, with {} for the names, the columns that it is true of.
        respelled: the columns whose typed values no longer say all that the file did.
    """

    decimal: str | None = None
    dates: str | None = None
    done: dict[str, list[str]] = field(default_factory=dict)
    respelled: set[str] = field(default_factory=set)
    _dtypes: dict[tuple[str, ...], Any] = field(default_factory=dict)  # slow to make, and shared

    def typed(self, name: str, column: Column) -> Column:
        if isinstance(column, pd.Categorical):
            if column.categories.dtype.kind == "O":
                column = self._category(name, _texts(column.categories), column.codes)
        elif column.dtype.kind == "O":
            column = self._from_cells(name, column)
        if column.dtype.kind == "f" and (infinite := np.isinf(column)).any():
            self._did("Infinite values count as missing in {}.", name, loses=True)
            column = np.where(infinite, np.nan, column)
        return column

    def labels(self, name: str, column: Column) -> Column:
        """Like `typed`, for a column whose values only need telling apart."""
        if isinstance(column, pd.Categorical) or column.dtype.kind != "O":
            return column
        codes, cells = pd.factorize(column)
        return self._category(name, _texts(cells), codes)

    def _did(self, sentence: str, name: str, *, loses: bool = False) -> None:
        self.done.setdefault(sentence, []).append(name)
        if loses:
            self.respelled.add(name)

    def _from_cells(self, name: str, column: Array) -> Column:
        codes, cells = pd.factorize(column)
        texts = _texts(cells)
        present = np.flatnonzero([text.lower() not in NO_NUMBER for text in texts])
        trial = present[:: len(present) // _TRIAL + 1]
        rows = np.bincount(codes + 1, minlength=len(cells) + 1)[1:]
        half = rows[trial].sum() / 2
        values = None
        if sum(rows[at] for at in trial if read_number(cells[at])) > half:
            values = self._numbers(name, cells[present], rows[present])
        elif sum(rows[at] for at in trial if looks_like_date(texts[at])) > half:
            values = read_dates([texts[at] for at in present], self.dates, name)
        if values is None or not _are_slips(pd.isna(values), rows[present]):
            return self._category(name, texts, codes)

        if strays := [texts[at] for at in present[pd.isna(values)]]:
            kind = "numbers" if values.dtype.kind == "f" else "dates"
            shown = listed(strays, 3).replace("{", "{{").replace("}", "}}")
            self._did(f"Among the {kind} in {{}}, {shown} counts as missing.", name, loses=True)
        if values.dtype.kind != "f":
            self.respelled.add(name)
        by_code = np.full(len(cells) + 1, None, values.dtype)  # the last is for code -1
        by_code[present] = values
        return whole_if_possible(by_code[codes])

    def _numbers(self, name: str, cells: Array, rows: Indices) -> Array | None:
        """The cells as floats, with NaN for those that are not numbers."""
        if any(isinstance(cell, str) and _LONG_CODE.fullmatch(cell.strip()) for cell in cells):
            return None
        readings = [read_number(cell) for cell in cells]
        units: Counter[str] = Counter()
        for reading, count in zip(readings, rows.tolist(), strict=True):
            units[reading.unit.lower() if reading else ""] += count
        unit = units.most_common(1)[0][0]
        readings = [r if r and r.unit.lower() == unit else None for r in readings]
        point, comma = np.array([r[:2] if r else (math.nan,) * 2 for r in readings], float).T
        mark = decimal_mark(readings) or self.decimal
        if mark is None and (unclear := (point != comma) & ~np.isnan(point)).any():
            raise ValueError(
                f"In column {name!r}, {tidy(cells[unclear.argmax()])!r} is ambiguous: its mark may "
                "be a decimal or a thousands separator. Say --decimal . or --decimal ,"
            )
        if unit or any(isinstance(cell, str) and _ZERO_LED.match(cell) for cell in cells):
            self.respelled.add(name)
        first, second = (comma, point) if mark == "," else (point, comma)
        return np.asarray(np.where(np.isnan(first), second, first))

    def _category(self, name: str, texts: list[str], codes: Indices) -> Column:
        """One level for each label, under its commonest spelling."""
        self.respelled.add(name)
        rows = np.bincount(codes.astype(np.intp) + 1, minlength=len(texts) + 1)[1:]
        spellings: dict[str, int] = {}
        for text, count in zip(texts, rows.tolist(), strict=True):
            spellings[text] = spellings.get(text, 0) + count
        for text in missing_among(spellings):
            del spellings[text]
        label_of = _commonest_spellings(spellings)
        if any(text != label for text, label in label_of.items()):
            self._did("Labels that differ only in case or punctuation are one in {}.", name)
        level_of = {label: level for level, label in enumerate(sorted(set(label_of.values())))}
        levels = np.array([level_of.get(label_of.get(text, ""), -1) for text in texts] + [-1])
        labels = tuple(level_of)
        if (dtype := self._dtypes.get(labels)) is None:
            dtype = self._dtypes[labels] = pd.CategoricalDtype(labels)
        return pd.Categorical.from_codes(levels[codes], dtype=dtype, validate=False)


def _texts(cells: Any) -> list[str]:
    return [tidy(int(c) if isinstance(c, float) and c.is_integer() else c) for c in cells]


def _are_slips(is_stray: Array, rows: Indices) -> bool:
    """Whether the cells that don't fit are a few slips, and not levels of a category ("5+")."""
    n_fitting, n_strays = (~is_stray).sum(), is_stray.sum()
    are_rare = rows[is_stray].sum() <= max(1, rows.sum() / 100)
    if n_fitting <= 10:
        return bool(are_rare and (rows[is_stray] == 1).all())
    return bool(are_rare or n_strays <= max(3, n_fitting / 10))


def _commonest_spellings(rows: dict[str, int]) -> dict[str, str]:
    """Map each spelling to its label. In short codes (AA, Aa, aa) the case is what matters."""
    if len(rows) > _MOST_LABELS:
        return {text: text for text in rows}
    commonest: dict[str, str] = {}
    by_use = sorted(rows, key=rows.__getitem__, reverse=True)
    label_of = {text: commonest.setdefault(folded(text), text) for text in by_use}
    respelled = sum(rows[text] for text, label in label_of.items() if text != label)
    are_codes = len(commonest) != 2 and all(len(text.replace("/", "")) <= 2 for text in rows)
    if are_codes and respelled > sum(rows.values()) / 10:
        return {text: text for text in rows}
    return label_of


def whole_if_possible(values: Array) -> Array:
    """Floats as integers, if they all are."""
    if values.dtype.kind == "f" and ((abs(values) < 2**53) & (values == np.rint(values))).all():
        return values.astype(np.int64)
    return values
