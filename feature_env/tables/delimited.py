"""CSV, TSV and their kin. The top rows give the layout, and pandas reads the rest."""

import csv
import re
import warnings
from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

import pandas as pd

from ..phrases import listed
from . import limits
from .layout import TOP_ROWS, find_header
from .numbers import file_decimal_mark
from .packing import TextFile
from .sheet import Options, Sheet
from .spelling import NO_NUMBER

_TOP_CHARACTERS = 1 << 20  # a wide table is judged by fewer rows, but by `_FEWEST_ROWS` at least
_FEWEST_ROWS = 12
_SNIFFED_CHARACTERS = 20_000
# Plain enough for pandas to read exactly: no leading zero, and no more digits than a float holds.
_PLAIN = {
    mark: re.compile(rf" *[-+]?(?:(?:0|[1-9]\d{{0,14}})(?:{part})?|{part})(?:[eE][-+]?\d+)? *")
    for mark, part in ((".", r"\.\d+"), (",", r",\d+"), (None, r"\.0"))
}
_MARKS = ",;\t|"
_GAPS = {"NaN"} | {spell(gap) for gap in NO_NUMBER for spell in (str, str.upper, str.title)}
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def read_delimited(file: TextFile, options: Options) -> Sheet:
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    lines = _top_lines(file)
    dialect = _dialect(lines, options.separator)
    limits.check_shape(1, max((line.count(dialect["delimiter"]) for line in lines), default=0) + 1)
    reader = csv.reader(lines, **dialect)
    top, ends = [], [0]  # `ends[k]` lines hold the first k rows
    for row in reader:
        top.append(row)
        ends.append(reader.line_num)
    header = find_header(top, options.target)
    body = [row for row in top[header.start :] if len(row) > 1] or top[header.start :]
    names = _fitted(header.names, body)
    limits.check_shape(file.n_lines - ends[header.start], len(names))
    if not body and len(lines) >= file.n_lines:
        raise ValueError("It has a header, but no rows of data.")
    if len(names) < 2:
        raise ValueError(f"It has only one column, {listed(names)}. Name its --separator.")

    mark = options.decimal or file_decimal_mark(body, dialect["delimiter"])
    # Where semicolons separate, 1.234 may well be a whole number: that is left to `Typist`.
    plain = _PLAIN[mark or (None if dialect["delimiter"] == ";" else ".")]
    gaps, textual = set(_GAPS), set()
    for at, cells in enumerate(zip_longest(*body, [""] * len(names), fillvalue="")):
        odd = {cell for cell in set(cells) if not plain.fullmatch(cell)} - {"inf", "-inf"}
        if all(cell.strip().lower() in NO_NUMBER for cell in odd):
            gaps |= odd
        else:
            textual.add(at)

    rows = _Rows(file, dialect, ends[header.start], len(names))
    sheet = Sheet(names, rows.columns(textual, gaps, mark or "."), header.notes, mark)
    last = max((at for at, name in enumerate(names) if name), default=len(names) - 1)
    if (pd.isna(sheet.columns[last]) | (sheet.columns[last] == "")).any():
        rows.check_lengths(last + 1)  # pandas fills a short row with gaps
    if mark == ",":
        sheet.notes.append("Commas in numbers are read as decimal marks.")
    return sheet


def _top_lines(file: TextFile) -> list[str]:
    lines, size = [], 0
    with file.open() as stream:
        for line in islice(stream, TOP_ROWS):
            lines.append(line)
            size += len(line)
            if size > limits.MAX_LINE_BYTES or (
                size > _TOP_CHARACTERS and len(lines) >= _FEWEST_ROWS
            ):
                break
    return lines


def _dialect(lines: list[str], separator: str | None) -> dict[str, Any]:
    import clevercsv

    if lines and (hint := re.fullmatch(r'"?sep=(.)"?\s*', lines[0])):  # for Excel
        separator, lines[0] = separator or hint[1], "\n"
    sample, size = [], 0
    for line in filter(str.strip, lines):
        if size < _SNIFFED_CHARACTERS:
            sample.append(line.rstrip("\n")[: _SNIFFED_CHARACTERS // 4])
            size += len(sample[-1])
    text = "\n".join(sample).replace("\0", "")
    # A space is a candidate only where no other mark is in most lines.
    marks = separator or "".join(m for m in _MARKS if text.count(m) >= len(sample) / 2)
    marks = marks or f"{_MARKS} "
    found = clevercsv.Sniffer().sniff(text, delimiters=list(marks)) if text else None
    return {
        "delimiter": (found and found.delimiter) or max(marks, key=text.count),
        "quotechar": "'" if found and found.quotechar == "'" else '"',
        "escapechar": "\\" if found and found.escapechar == "\\" else None,
        "skipinitialspace": True,
    }


def _fitted(names: list[str] | None, body: list[list[str]]) -> list[str]:
    """One name for each field of a row."""
    lengths = sorted(map(len, body)) or [0]
    usual = lengths[len(lengths) // 2]
    if names is None:
        return [f"column {at + 1}" for at in range(usual)]
    if names[0] == "#" and len(names) == usual + 1:
        return names[1:]  # NumPy writes its header as a comment
    if not any(cell.strip() for row in body for cell in row[len(names) :]):
        return names + [""] * (lengths[-1] - len(names))  # separators at the ends of lines
    if usual == len(names) + 1 and len({row[0] for row in body}) == len(body):
        return ["", *names]  # R leaves its row names out of the header
    return names


class _Rows:
    """The lines below the header."""

    def __init__(self, file: TextFile, dialect: dict[str, Any], skipped: int, width: int) -> None:
        self.file, self.dialect, self.skipped, self.width = file, dialect, skipped, width

    def columns(self, textual: set[int], gaps: set[str], mark: str) -> list[Any]:
        """Numbers where pandas can read a whole column so, and the text as written elsewhere."""
        columns = self._read(dtype=dict.fromkeys(textual, object), na_values=gaps, decimal=mark)
        # Again, where text showed up late, or where a gap may be a category such as "None".
        again = [
            at
            for at, column in columns.items()
            if (pd.isna(column).any() if at in textual else column.dtype.kind not in "if")
        ]
        if again:
            columns |= self._read(dtype=object, usecols=again, na_filter=False)
        return list(columns.values())

    def _read(self, **settings: Any) -> dict[int, Any]:
        settings |= self.dialect | _EXACT_FLOATS
        with self.file.open(self.skipped) as stream, warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            try:
                frame = pd.read_csv(
                    stream,
                    names=range(self.width),
                    index_col=False,
                    keep_default_na=False,
                    **settings,
                )
            except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
                if "out of memory" in str(error):
                    raise MemoryError from None
                if "EOF inside string" in str(error):
                    raise ValueError("A quotation mark is opened and never closed.") from None
                self.check_lengths(0)
                raise ValueError(str(error)) from None
        return {at: column.to_numpy() for at, column in frame.items()}

    def _numbered(self) -> Iterator[tuple[int, list[str]]]:
        with self.file.open(self.skipped) as stream:
            reader = csv.reader(stream, **self.dialect)
            for row in reader:
                yield self.skipped + reader.line_num, row

    def check_lengths(self, shortest: int) -> None:
        """Name the first row whose cells may have slid into the wrong columns."""
        for line, row in self._numbered():
            too_short = len(row) < shortest and any(cell.strip() for cell in row[1:])
            if len(row) > self.width or (too_short and not row[0].startswith("#")):
                cause = (
                    "is cut short, or not data" if too_short else "has a separator inside a value"
                )
                raise ValueError(
                    f"Line {line} has {len(row)} fields, but the header has "
                    f"{shortest or self.width}. Perhaps it {cause}."
                )
