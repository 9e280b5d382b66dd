"""Write the chosen columns of a table, so that a spreadsheet shows them and runs nothing."""

import io
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pandas as pd

from ..atomic import open_atomically
from .loading import Table
from .names import find_column

SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".xlsx")
_FORMULA = re.compile(r"[\t\r]|\s*[-=+@\uff0d\uff1d\uff0b\uff20]")
_HARMLESS = re.compile(r"\s*[-+](?:[\d.,]+(?:[eE][-+]?\d+)?%?)?\s*")  # a number, or a bare sign
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_CHARACTERS = 1_048_575, 16_384, 32_767


def spreadsheet_safe(text: str) -> str:
    """Put an apostrophe before a text that a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _HARMLESS.fullmatch(text) else text


def check_destination(table: Table, path: str | os.PathLike[str]) -> None:
    """Raise ValueError if `write_reduced` could not or must not write there."""
    path = Path(path)
    if table.path and path.exists() and table.path.exists() and path.samefile(table.path):
        raise ValueError(f"{path} is the input file, which is never overwritten.")
    if path.is_dir() or not path.name.lower().endswith(SUFFIXES):
        raise ValueError(f"Cannot write {path}: name a file that ends in {', '.join(SUFFIXES)}.")
    if path.suffix.lower() == ".xlsx" and len(table.original[table.target]) > _EXCEL_ROWS:
        raise ValueError(f"Cannot write {path}: Excel holds {_EXCEL_ROWS:,} rows. Use .csv.")


def write_reduced(table: Table, columns: Iterable[str], path: str | os.PathLike[str]) -> None:
    """Write the row group, `columns` and the target, with the file's values, in all its rows."""
    check_destination(table, path)
    known = list(dict.fromkeys([*table.X.columns, *table.original]))
    exact = set(known)
    chosen = [name if name in exact else find_column(name, known, "The name") for name in columns]
    names = dict.fromkeys(filter(None, [table.group, *chosen, table.target]))
    frame = pd.DataFrame(
        {n: table.original[n] if n in table.original else table.X[n].array for n in names}
    )
    name = Path(path).name.lower()
    with open_atomically(path) as stream:
        if name.endswith(".parquet"):
            _write_parquet(frame, stream)
        elif name.endswith(".xlsx"):
            _write_excel(frame, stream)
        else:
            _write_text(frame, stream, name)


def _texts(frame: pd.DataFrame) -> list[str]:
    return [name for name, dtype in frame.dtypes.items() if dtype.kind == "O"]


def _write_parquet(frame: pd.DataFrame, stream: BinaryIO) -> None:
    mixed = [name for name, dtype in frame.dtypes.items() if dtype == np.dtype(object)]
    frame.astype(dict.fromkeys(mixed, "string")).to_parquet(stream, index=False)


def _write_excel(frame: pd.DataFrame, stream: BinaryIO) -> None:
    import xlsxwriter

    cells = (cell for name in _texts(frame) for cell in frame[name] if isinstance(cell, str))
    if frame.shape[1] > _EXCEL_COLUMNS or max(map(len, cells), default=0) > _EXCEL_CHARACTERS:
        raise ValueError(
            "The table has more columns, or a longer text, than Excel holds. Use .csv."
        )
    packed = io.BytesIO()
    settings = {"in_memory": True, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(packed, settings) as book:
        sheet = book.add_worksheet()
        for at, (name, column) in enumerate(frame.items()):
            for row, cell in enumerate([name, *column.astype(object).where(column.notna(), "")]):
                if isinstance(cell, str) or cell in (np.inf, -np.inf):
                    if cell:
                        sheet.write_string(row, at, str(cell))  # never a formula or a link
                else:
                    sheet.write(row, at, cell)
    stream.write(packed.getbuffer())


def _write_text(frame: pd.DataFrame, stream: BinaryIO, name: str) -> None:
    def safe(cell: Any) -> Any:
        return spreadsheet_safe(cell) if isinstance(cell, str) else cell

    texts = _texts(frame)
    for text in texts:
        frame[text] = frame[text].astype(object).map(safe)
    is_ascii = all(str(c).isascii() for cells in [frame, *map(frame.get, texts)] for c in cells)
    frame.to_csv(
        stream,
        sep="\t" if name.endswith((".tsv", ".tsv.gz")) else ",",
        header=[*map(spreadsheet_safe, frame.columns)],
        index=False,
        float_format=lambda number: str(number).removesuffix(".0"),
        lineterminator="\r\n",  # with this, a cell that holds either line end is quoted
        encoding="utf-8" if is_ascii else "utf-8-sig",  # Excel needs the mark to read UTF-8
        compression="gzip" if name.endswith(".gz") else None,
    )
