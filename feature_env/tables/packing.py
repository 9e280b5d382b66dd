"""Open a text file, packed or not, and measure it without holding it in memory."""

import bz2
import gzip
import io
import lzma
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from . import limits

_CHUNK = 1 << 20
_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}


def unpacked(path: Path) -> IO[bytes]:
    """The file's bytes. Its first bytes say how it is packed, whatever it is called."""
    with path.open("rb") as stream:
        start = stream.read(8)
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            files = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
            if len(files) != 1:
                raise ValueError(f"It is an archive of {len(files)} files. Unpack the table first.")
            return archive.open(files[0])
    opener = next((opener for magic, opener in _OPENERS.items() if start.startswith(magic)), open)
    opened: IO[bytes] = opener(path, "rb")
    return opened


@dataclass(frozen=True)
class TextFile:
    """A text file that is within the limits on bytes and lines."""

    path: Path
    encoding: str
    n_lines: int

    def open(self) -> IO[str]:
        return io.TextIOWrapper(unpacked(self.path), self.encoding)


def survey(path: Path, encoding: str | None) -> TextFile:
    """Pass over the file once, to check its size and to find its encoding."""
    import chardet

    packed_size = path.stat().st_size
    limits.check_unpacked(packed_size, packed_size)
    size = n_lines = line_bytes = 0
    telling = b""  # the first chunk that is not plain ASCII
    with unpacked(path) as stream:
        while chunk := stream.read(_CHUNK):
            size += len(chunk)
            ends = chunk.count(b"\n") or chunk.count(b"\r")
            n_lines += ends
            line_bytes = 0 if ends else line_bytes + len(chunk)
            if line_bytes > limits.MAX_LINE_BYTES:
                raise ValueError(f"A line is past the limit of {limits.MAX_LINE_BYTES >> 20} MiB.")
            limits.check_unpacked(size, packed_size)
            limits.check_shape(n_lines - 1, 1)
            if not telling or (telling.isascii() and not chunk.isascii()):
                telling = chunk
    encoding = (
        encoding
        or chardet.detect(telling, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=_CHUNK)[
            "encoding"
        ]
    )
    if encoding is None:
        raise ValueError("It is not a CSV, TSV, Parquet, Excel or ARFF file.")
    return TextFile(path, encoding, n_lines)
