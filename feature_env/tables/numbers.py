"""Numbers as people write them: 1,234.5 and 1.234,5, (12), 45 %, $3."""

import math
import re
import unicodedata
from collections.abc import Iterable
from itertools import islice
from typing import Any, NamedTuple

from .spelling import tidy


def _pattern(point: str, marks: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{marks}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}|\d+"
    return re.compile(rf"(?:(?:{whole})(?:[{point}]\d*)?|[{point}]\d+)(?:[eE][-+]?\d+)?", re.ASCII)


_PATTERNS = {".": _pattern(".", ", '\u2019"), ",": _pattern(",", ". '\u2019")}
_PLAIN = {
    ".": str.maketrans("", "", ", '\u2019"),
    ",": str.maketrans(",", ".", ". '\u2019"),
}
_AROUND = re.compile(
    r"(?P<before>[-+( ]*(?:(?:R|US)?[$€£¥₹])?[-+( ]*)"
    r"(?P<digits>[\d.,][\d., '\u2019]*(?:[eE][-+]?\d+)?)"
    r"(?P<after>[-) ]*)(?P<unit>[%$€£¥₹]|°?[^\W\d_]{1,7}(?:/[^\W\d_]{1,4})?[23]?)?",
)
_TRIAL_CELLS = 5_000
_INFINITE = re.compile(r"[-+]?(inf|infinity|∞)", re.IGNORECASE)


class Reading(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma; else NaN."""

    point: float
    comma: float
    unit: str = ""


def read_number(cell: Any) -> Reading | None:
    if isinstance(cell, int | float) and not isinstance(cell, bool):
        return Reading(cell, cell)
    text = tidy(cell)
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    if not (match := _AROUND.fullmatch(text)):
        if not _INFINITE.fullmatch(text):
            return None
        infinity = -math.inf if text[0] == "-" else math.inf
        return Reading(infinity, infinity)
    before, digits, after, unit = match.groups("")
    digits, signs = digits.rstrip(), (before + after)
    if signs.count("(") != signs.count(")") or signs.count("-") > 1 or ("-" in after and unit):
        return None
    sign = -1 if "-" in signs or "(" in signs else 1
    point, comma = (_value(digits, mark) * sign for mark in ".,")
    if math.isnan(point) and math.isnan(comma):
        return None
    return Reading(point, comma, "" if unit in "$€£¥₹" else unit)


def _value(digits: str, mark: str) -> float:
    if not _PATTERNS[mark].fullmatch(digits) or (mark == "," and digits.count(",") > 1):
        return math.nan
    return float(digits.translate(_PLAIN[mark]))


def decimal_mark(readings: Iterable[Reading | None]) -> str | None:
    """The mark of most cells that can be read in one way only; None if there are none."""
    points = commas = 0
    for reading in filter(None, readings):
        points += math.isnan(reading.comma)
        commas += math.isnan(reading.point)
    return "," if commas > points else "." if points else None


def file_decimal_mark(rows: Iterable[Iterable[Any]], separator: str | None = None) -> str | None:
    """The mark that a file's top rows show, or else the one that goes with its separator."""
    texts = (cell for row in rows for cell in row if isinstance(cell, str))
    trial = list(islice((text for text in texts if "." in text or "," in text), _TRIAL_CELLS))
    if mark := decimal_mark(map(read_number, trial)):
        return mark
    if separator == ";" and any("," in text and read_number(text) for text in trial):
        return ","
    return "." if separator == "," else None
