"""Writing a file so that it is either whole or untouched, whenever the process dies."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO


@contextmanager
def open_atomically(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """A stream whose bytes replace `path` when the block ends well. Makes missing folders.

    A failure raises OSError with the same `errno`, and a message that names `path`.
    """
    final = Path(os.path.realpath(path))  # through a link, so that the link survives
    draft = final.with_name(f".{final.name[:40]}.{secrets.token_hex(6)}.tmp")
    try:
        if final.exists() and not final.is_file():
            raise OSError("it is a folder or a device, not a file")
        final.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            with suppress(OSError):  # a private file stays private
                draft.chmod(final.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(final)
    except OSError as cause:
        error = type(cause)(f"Cannot write {path}: {cause.strerror or cause}.")
        error.errno = cause.errno
        raise error from cause
    finally:
        with suppress(OSError):
            draft.unlink()


def write_atomically(path: str | os.PathLike[str], data: bytes | str) -> None:
    """Replace `path` by `data` in one step. Text is written as UTF-8."""
    with open_atomically(path) as stream:
        stream.write(data.encode() if isinstance(data, str) else data)
