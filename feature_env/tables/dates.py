"""Dates and times of day from text."""

import re
import warnings

import numpy as np
import pandas as pd

from ..arrays import Array

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_CLOCK = r"(?:[T ,]+\d\d?:\d\d.{0,24})?"
_IN_FIGURES = re.compile(rf"(\d\d?)([-/.])(\d\d?)(?:\2\d{{4}}|(?<!\.\d)(?<!\.\d\d)\2\d\d){_CLOCK}")
_DOTTED_SHORT = re.compile(rf"(\d\d)(\.)(\d\d)\.\d\d{_CLOCK}")  # 01.02.24, but not version 1.2.24
_PLAIN = re.compile(
    rf"(?:[12]\d{{3}}([-/.])\d\d?\1\d\d?|(?:19|20)\d\d-(?:0\d|1[012])"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}){_CLOCK}",
    re.IGNORECASE,
)
_TIME = re.compile(r"\d\d?:[0-5]\d:[0-5]\d(?:\.\d+)?|\d\d:[0-5]\d")


def looks_like_date(text: str) -> bool:
    return bool(_PLAIN.fullmatch(text) or _in_figures(text) or _TIME.fullmatch(text))


def _in_figures(text: str) -> re.Match[str] | None:
    return _IN_FIGURES.fullmatch(text) or _DOTTED_SHORT.fullmatch(text)


def read_dates(texts: list[str], order: str | None, name: str) -> Array:
    """Times in UTC, or times of day as durations; NaT for a text that is neither."""
    if sum(bool(_TIME.fullmatch(text)) for text in texts) > len(texts) / 2:
        clock = [f"{t}:00" if len(t) == 5 else t if _TIME.fullmatch(t) else None for t in texts]
        return np.asarray(pd.to_timedelta(clock, errors="coerce"), "timedelta64[us]")
    in_figures = [_in_figures(text) for text in texts]
    day_first = _is_day_first(list(filter(None, in_figures)), order, name)
    is_plain = np.array([bool(_PLAIN.fullmatch(text)) for text in texts])
    cells, dates = np.array(texts, object), np.full(len(texts), "NaT", "datetime64[us]")
    with warnings.catch_warnings(action="ignore"):  # that a format could not be inferred
        for rows, first in ((is_plain, False), (np.array(in_figures, bool), day_first)):
            for spelling in (None, "mixed"):  # all in one format is far faster
                left = rows & np.isnat(dates)
                dates[left] = pd.to_datetime(
                    cells[left], format=spelling, dayfirst=first, utc=True, errors="coerce"
                ).tz_convert(None)
    return dates


def _is_day_first(dates: list[re.Match[str]], order: str | None, name: str) -> bool:
    days_lead = next((date[0] for date in dates if int(date[1]) > 12), None)
    months_lead = next((date[0] for date in dates if int(date[3]) > 12), None)
    if days_lead and months_lead:
        raise ValueError(
            f"Column {name!r} has dates with the day first ({days_lead!r}) and with the month "
            f"first ({months_lead!r}). Write them in one way, or leave it out with --drop."
        )
    if days_lead or months_lead:
        return bool(days_lead)
    if order:
        return order == "day-first"
    if unclear := next((d[0] for d in dates if d[2] != "." and int(d[1]) != int(d[3])), None):
        raise ValueError(
            f"The dates in column {name!r}, such as {unclear!r}, are ambiguous. "
            "Say --dates day-first or --dates month-first."
        )
    return True
