"""Tell row numbers and ids from features, by a column's name, its values and the target.

An id predicts the label only of rows that were already seen. So one that is different in each
row is set aside, and one that repeats marks rows that must stay on one side of every split.
"""

import re
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pandas as pd

from ..arrays import Array, Indices
from .names import words
from .sheet import Column

MANY_LEVELS = 20  # fewer are a category, unless the name or the layout says otherwise
_FEWEST_ROWS = 8  # in fewer, any column may look like a count

# Rows about one of these belong together, however few of them there are.
_BEINGS = "patient|subject|subj|participant|person|user|customer|client|donor|animal|mouse|student"
_BEINGS += "|employee|member|respondent|speaker|individual|molecule|compound|household|pat|cust"
_THINGS = "sample|case|record|row|obs|observation|account|order|invoice|ticket|serial|item|product"
_THINGS += "|transaction|policy|loan|specimen|phone|session|device|line|entry|sr|sl|s"
_ID = re.compile(
    rf"(.* )?(id|ids|uid|uuid|guid|pid|identifier|mrn|ssn|barcode|accession)|id .*"
    rf"|({_BEINGS}|{_THINGS})id|(.* )?({_BEINGS}|{_THINGS}) (no|nr|num|number|code|key|#)"
)
_BEING = re.compile(rf"(.* )?({_BEINGS}) ?(id|no|nr|num|number|code|key|name|#)|{_BEINGS}")
_INDEX = re.compile(r"unnamed|index|idx|level|index level|row( ?(names?|index|num))?|#|nr")
_CATEGORY = re.compile(
    r"\b(category|cat|type|class|kind|segment|status|grade|brand|model|make|species|genre|colou?r"
    r"|country|state|region|province|county|city|district|zip|zipcode|postcode|department|dept"
    r"|occupation|job|industry|sector|diagnosis|age|year|month|week|day|hour|rank|score|count)\b"
)
_CLOCK = re.compile(r"\b(t|time|timestamp|date|datetime|seconds|elapsed)\b")


class Evidence(IntEnum):
    """For a repeating id: the one with the strongest becomes the row group."""

    NUMBERS = 1  # whole numbers that act like an id
    TEXT = 2
    NAME = 3
    BEING = 4


@dataclass(frozen=True)
class Identifier:
    """Why a column is no feature. With `repeats`, it can group the rows."""

    reason: str
    repeats: Evidence | None = None
    n_levels: int = 0


ROW_NUMBER = Identifier("it only numbers the rows")
UNIQUE = Identifier("an id or free text, different in nearly every row")


class Inspector:
    """Inspects the columns of one table, given its target."""

    def __init__(self, y: Column, classification: bool) -> None:
        self.y: Indices = pd.factorize(y)[0]
        counts = np.bincount(self.y)
        self.n_rows, self.n_classes = len(y), len(counts) if classification else 0
        self.differ = 1 - ((counts / self.n_rows) ** 2).sum()  # two random rows' labels
        self.is_sorted_by_label = classification and _n_runs(self.y) == len(counts)

    def identify(self, name: str, column: Column, is_first: bool) -> Identifier | None:
        title = " ".join(words(name))
        if isinstance(column, pd.Categorical):
            return self._text(title, column)
        if column.dtype.kind in "Mm":
            return self._dates(column)
        if column.dtype.kind == "b":
            return None
        head = column[:8]
        if (head == np.rint(head)).sum() + np.isnan(head).sum() == len(head):
            return self._whole_numbers(title, column, is_first)
        return ROW_NUMBER if _CLOCK.search(title) and _is_steady(column) else None

    def _dates(self, column: Array) -> Identifier | None:
        times = column[~np.isnat(column)].view(np.int64)
        steps = np.diff(times)
        in_order = (steps >= 0).all() or (steps <= 0).all()
        follows_label = self.is_sorted_by_label and in_order and _n_runs(times) >= MANY_LEVELS
        return ROW_NUMBER if follows_label or _is_steady(times) or self._restarts(steps) else None

    def _whole_numbers(self, title: str, column: Array, is_first: bool) -> Identifier | None:
        values = column[~np.isnan(column)]
        if len(values) < self.n_rows / 2 or (values != np.rint(values)).any():
            return None
        values = values if values.dtype.kind == "f" else values.astype(np.int64)
        gaps = np.diff(np.sort(values))
        n_ties = int((gaps == 0).sum())
        n_levels = len(values) - n_ties
        is_named = bool(_ID.fullmatch(title) or _BEING.fullmatch(title))
        varies = n_levels >= (min(MANY_LEVELS, len(values) / 2) if is_first else 0.9 * len(values))
        if varies and _INDEX.fullmatch(title):
            return ROW_NUMBER
        if n_levels < 5:
            return UNIQUE if is_named and not n_ties else None
        steps = np.diff(values)
        if _is_steady(values) or (not is_named and n_ties and self._restarts(steps)):
            return ROW_NUMBER
        if not n_ties and len(values) >= _FEWEST_ROWS and (steps > 0).all():
            is_serial = values[-1] - values[0] < values[0] / 20 and values[0] >= 100_000
            if is_serial or (is_first and self.is_sorted_by_label):
                return ROW_NUMBER
        # Measurements that lie this close together would often tie: these were handed out.
        n_neighbours = (gaps == 1).sum()
        is_dealt = n_neighbours >= 20 * max(n_ties, 1) or n_neighbours == len(gaps) >= 10
        is_dealt = is_dealt and "rank" not in title
        if not n_ties:
            return UNIQUE if is_named or is_dealt else None
        if is_dealt and not is_named:
            return UNIQUE
        if is_named or (n_levels >= MANY_LEVELS and not _CATEGORY.search(title)):
            is_dense = n_neighbours >= n_levels / 2
            if is_named or is_dense or _n_runs(values) == n_levels:
                return self._repeating(title, pd.factorize(column, sort=True)[0], values)
        return None

    def _text(self, title: str, column: pd.Categorical) -> Identifier | None:
        n_present, n_levels = (column.codes >= 0).sum(), len(column.categories)
        if n_levels == n_present and n_levels >= min(self.n_rows, MANY_LEVELS):
            return UNIQUE
        if n_levels >= 5 and n_present >= self.n_rows / 2:
            are_codes = all(re.search(r"\d", str(level)) for level in column.categories[:50])
            if found := self._repeating(title, column.codes, None, are_codes):
                return found
        return UNIQUE if n_levels >= max(MANY_LEVELS, 0.8 * n_present) else None

    def _repeating(
        self, title: str, levels: Indices, numbers: Array | None, are_codes: bool = True
    ) -> Identifier | None:
        """Whether a column with repeated values is an id. `levels` is -1 where it is missing."""
        y, levels = self.y[levels >= 0], levels[levels >= 0]
        sizes = np.bincount(levels)
        n_levels, rows_each = len(sizes), len(levels) / len(sizes)
        label_of = np.zeros(n_levels, np.intp)
        label_of[levels] = y
        by_chance = (len(levels) - n_levels) * self.differ
        tells_label = by_chance >= 8 and (label_of[levels] != y).sum() <= by_chance / 20
        in_blocks = _n_runs(levels) <= 1.1 * n_levels
        many = n_levels >= MANY_LEVELS
        # A category has many rows for each level, and an id has many levels.
        is_fine = many and (in_blocks or n_levels >= min(rows_each, 3 * MANY_LEVELS))

        if sizes.max() > len(levels) / 2 or (tells_label and n_levels < 2 * self.n_classes):
            return None  # mostly one value, or the label by another name
        if _BEING.fullmatch(title) and (are_codes or many or tells_label):
            evidence = Evidence.BEING
        elif _CATEGORY.search(title):
            return None
        elif _ID.fullmatch(title) and (many or tells_label or rows_each <= 5):
            evidence = Evidence.NAME
        elif numbers is not None:
            # A measurement that decides the label does so by a few thresholds.
            is_erratic = self.n_classes and _n_runs(label_of) > max(6, n_levels * self.differ / 2)
            is_numbered = in_blocks and (numbers[0] in (0, 1) or sizes.min() == sizes.max())
            if not (is_fine and rows_each >= 2 and tells_label and (is_erratic or is_numbered)):
                return None
            evidence = Evidence.NUMBERS
        else:
            signs = are_codes + in_blocks + (rows_each <= 10)
            if tells_label:
                is_id = signs >= 1 if is_fine else signs >= 2 and n_levels >= 10
            else:
                is_id = many and are_codes and (rows_each <= 5 or (in_blocks and rows_each <= 20))
            if not is_id:
                return None
            evidence = Evidence.TEXT
        return Identifier("an id that repeats", evidence, n_levels)

    def _restarts(self, steps: Array) -> bool:
        """Whether it counts up anew in each of a few long parts, as after joining tables."""
        if len(steps) < 30:
            return False
        step = np.median(steps)
        n_parts = (steps != step).sum() + 1
        return bool(step > 0 and n_parts <= max(5, self.n_classes) and len(steps) >= 15 * n_parts)


def _n_runs(values: Array) -> int:
    return int((values[1:] != values[:-1]).sum()) + 1


def _is_steady(values: Array) -> bool:
    """Whether it goes one way in similar steps. A sorted measurement has some far longer ones."""
    if len(values) < _FEWEST_ROWS:
        return False
    steps = np.diff(values) * (1 if values[-1] > values[0] else -1)
    if not (steps > 0).all():
        return False
    allowed = 4 if len(values) >= 100 else 3 if len(values) >= 30 else 1.2
    return bool(steps.max() <= allowed * np.median(steps))
