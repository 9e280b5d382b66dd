"""Open a text file, packed or not, and measure it without holding it in memory."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np

from . import limits

UNKNOWN_FORMAT = "It is not a CSV, TSV, Parquet, Excel or ARFF file."
_CHUNK = 1 << 20
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def _unpacked(packed: IO[bytes]) -> IO[bytes]:
    """The file's content. Its first bytes say how it is packed, whatever it is called."""
    start = packed.read(8)
    packed.seek(0)
    if start.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(packed)
        files = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
        if len(files) != 1:
            raise ValueError(f"It is an archive of {len(files)} files. Unpack the table first.")
        try:
            return archive.open(files[0])
        except RuntimeError:
            raise ValueError("It has a password or a rare packing. Unpack it first.") from None
    return next(
        (open_(packed) for magic, open_ in _OPENERS.items() if start.startswith(magic)), packed
    )


@dataclass(frozen=True)
class TextFile:
    """A text file that is within the limits on size."""

    path: Path
    encoding: str
    n_lines: int

    @contextmanager
    def open(self, skipped_lines: int = 0) -> Iterator[IO[str]]:
        with (
            self.path.open("rb") as packed,
            io.TextIOWrapper(_unpacked(packed), self.encoding) as text,
        ):
            for _ in range(skipped_lines):
                text.readline()
            yield text


def survey(path: Path, encoding: str | None) -> TextFile:
    """Pass over the file once, to check its size and to find its encoding."""
    import chardet

    size = n_lines = n_separators = line_bytes = 0
    telling = b""  # the first chunk that is not plain ASCII
    with path.open("rb") as packed, _unpacked(packed) as stream:
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            ends = _count(chunk, b"\n") or _count(chunk, b"\r")
            n_lines += ends
            n_separators += _count(chunk, b",;\t|")
            line_bytes = 0 if ends else line_bytes + len(chunk)
            if line_bytes > limits.MAX_LINE_BYTES:
                raise ValueError(f"A line is past the limit of {limits.MAX_LINE_BYTES >> 20} MiB.")
            limits.check_unpacked(size, packed.tell())
            limits.check_shape(n_lines - 1, n_separators // (n_lines + 1))
            limits.check_memory(size // 2)
            if not telling or (telling.isascii() and not chunk.isascii()):
                telling = chunk
    if not (telling.isascii() or b"\0" in telling):  # a table's numbers would drown its few words
        telling = b" ".join(c for c in re.split(rb"[\t\r\n,;]", telling) if not c.isascii())
    # CP949 takes "°C" for a Korean letter; without it, EUC-KR reads Korean.
    likely: Any = {"encoding_era": chardet.EncodingEra.MODERN_WEB, "exclude_encodings": ["cp949"]}
    encoding = encoding or chardet.detect(telling, max_bytes=_CHUNK, **likely)["encoding"]
    if encoding is None:
        raise ValueError(UNKNOWN_FORMAT)
    return TextFile(path, encoding, n_lines)


def _count(chunk: bytes, marks: bytes) -> int:
    """How often the commonest of `marks` occurs."""
    codes = np.frombuffer(chunk, np.uint8)
    return max(int(np.count_nonzero(codes == mark)) for mark in marks)
