"""Read a file of any format that we know into a `Sheet`. Its content says which it is."""

import csv
import lzma
import re
import zipfile
import zlib
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from . import limits
from .delimited import read_delimited
from .layout import drop_other_rows
from .packing import UNKNOWN_FORMAT, TextFile, survey
from .sheet import Options, Sheet, plain
from .workbook import read_workbook

_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_ARFF_DATE = re.compile(r"""^(\s*@attribute\s+(?:'.*?'|".*?"|\S+)\s+)date\b.*""", re.IGNORECASE)


def read_sheet(path: Path, options: Options) -> Sheet:
    """Raises ValueError or OSError, with one line that names the file and the cause."""
    try:
        return _read(path, options)
    except UnicodeError as error:
        cause = f"It is not {getattr(error, 'encoding', 'valid')} text. Name its --encoding."
    except MemoryError:
        cause = "It is too large for the memory limit here."
    except ValueError as error:
        cause = str(error)
    except OSError as error:
        if error.strerror:
            raise type(error)(f"Cannot read {path}: {error.strerror}.") from error
        cause = f"It is damaged: {error}"
    except _DAMAGED as error:
        cause = f"It is damaged or cut short: {error}"
    raise ValueError(f"Cannot read {path}. {' '.join(cause.split())}")


def _read(path: Path, options: Options) -> Sheet:
    with path.open("rb") as stream:
        start = stream.read(4)
    if start == b"PAR1":
        return _read_parquet(path, options)
    if start == b"\xd0\xcf\x11\xe0" or (start == b"PK\x03\x04" and _is_workbook(path)):
        sheet = read_workbook(path, options)
    else:
        file = survey(path, options.encoding)
        if _is_arff(file):
            return _read_arff(file)
        if start.startswith((b"{", b"[", b"<")) and path.suffix.lower() not in (
            "",
            ".csv",
            ".tsv",
            ".txt",
        ):
            raise ValueError(UNKNOWN_FORMAT)
        sheet = read_delimited(file, options)
        if not options.encoding and not file.encoding.lower().startswith(("ascii", "utf")):
            sheet.notes.append(f"Read as {file.encoding} text; --encoding sets another.")
    drop_other_rows(sheet)
    return sheet


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not _WORKBOOK_PARTS.isdisjoint(archive.namelist())


def _read_parquet(path: Path, options: Options) -> Sheet:
    import pyarrow.parquet as pq

    # Text stays packed as a dictionary, however often a long value repeats.
    with path.open("rb") as stream:
        about = pq.read_metadata(stream)
        limits.check_shape(about.num_rows, about.num_columns)
        groups = map(about.row_group, range(about.num_row_groups))
        limits.check_memory(sum(group.total_byte_size for group in groups))
        fields = list(about.schema.to_arrow_schema())
        texts = (pa.string(), pa.large_string(), pa.string_view())
        text = [field.name for field in fields if field.type in texts]
        file = pq.ParquetFile(stream, metadata=about, read_dictionary=text, pre_buffer=False)
        table = file.read(use_threads=about.num_rows > 10_000)  # on short columns they only cost
    sheet = Sheet([], [], decimal=options.decimal or ".")
    stored = table.columns[::-1]
    del table  # so that each column is freed once it is converted
    for field in fields:
        column = stored.pop()
        if pa.types.is_nested(field.type) or field.type in (pa.binary(), pa.large_binary()):
            sheet.notes.append(f"Set aside {field.name!r}: it holds lists, records or bytes.")
            continue
        if pa.types.is_decimal(field.type):
            column = column.cast(pa.float64())
        values = plain(column.to_pandas(date_as_object=False))
        sheet.names.append(field.name)
        if field.name in text:  # which may be numbers or dates; code -1 is a gap
            values = np.array([*values.categories, None], object)[values.codes]
        sheet.columns.append(values)
    return sheet


def _is_arff(file: TextFile) -> bool:
    with file.open() as stream:
        lines = (line.strip() for line in islice(stream, 10_000))
        first = next((line for line in lines if line and not line.startswith("%")), "")
    return first.lower().startswith("@relation")


def _read_arff(file: TextFile) -> Sheet:
    import arff

    with file.open() as stream:
        # The library knows no dates, and splits a declaration at spaces only.
        lines = (
            _ARFF_DATE.sub(r"\1string", re.sub(r"\s+", " ", line, count=1))
            if line.lstrip().startswith("@")
            else line.strip()
            for line in stream
        )
        try:
            content = arff.load(lines, return_type=arff.DENSE_GEN)
            attributes = content["attributes"]
            n_rows = file.n_lines - len(attributes)
            limits.check_shape(n_rows, len(attributes), limits.BYTES_AN_OBJECT)
            rows = list(content["data"])
        except arff.ArffException as error:
            raise ValueError(f"It is not valid ARFF: {error!s:.200}") from None
    if not rows:
        raise ValueError("It has a header, but no rows of data.")
    sheet = Sheet([name for name, _ in attributes], [], decimal=".", target=attributes[-1][0])
    for (_, kind), cells in zip(attributes, zip(*rows, strict=True), strict=True):
        if isinstance(kind, list):
            sheet.columns.append(pd.Categorical(cells))
        else:
            sheet.columns.append(np.array(cells, object if kind == "STRING" else float))
    return sheet
