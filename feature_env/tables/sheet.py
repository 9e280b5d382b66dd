"""What the readers are told, and what they hand on."""

import codecs
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import pandas as pd

from ..arrays import Array

# A NumPy array (of objects, for text), or a pandas Categorical.
Column: TypeAlias = Any


@dataclass(frozen=True)
class Options:
    """What the user has said about a file. None leaves it to be found out."""

    target: str | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    dates: str | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise ValueError(f"--decimal must be '.' or ',', not {self.decimal!r}.")
        if self.dates not in (None, "day-first", "month-first"):
            raise ValueError(f"--dates must be day-first or month-first, not {self.dates!r}.")
        if self.separator in ("tab", r"\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and not (
            len(self.separator) == 1 and self.separator < "\x7f"
        ):
            raise ValueError(f"--separator must be one ASCII character, not {self.separator!r}.")
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except LookupError:
            raise ValueError(f"--encoding {self.encoding!r} is not a known encoding.") from None


@dataclass
class Sheet:
    """A file's columns as it stores them, under the names that it gives them.

    Attributes:
        decimal: the decimal mark, if the file shows which it uses.
        target: the column that the source itself marks as the target.
    """

    names: list[str]
    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None
    target: str | None = None

    @classmethod
    def of(cls, frame: pd.DataFrame) -> "Sheet":
        return cls(list(map(str, frame.columns)), [plain(column) for _, column in frame.items()])

    def take(self, rows: Array) -> None:
        for position, column in enumerate(self.columns):
            self.columns[position] = column[rows]


def plain(column: pd.Series) -> Column:
    """A Series' values, without a copy. Times with a zone become times in UTC."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.array
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        column = column.dt.tz_convert(None)
    return column.to_numpy()
