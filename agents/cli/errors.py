"""Whatever goes wrong, the user gets one line on standard error and an exit code."""

import io
import os
import sys
from collections.abc import Callable

from ..text import visible

FAILED, MISUSED, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


class UsageError(Exception):
    """The command line itself is wrong."""


def guarded(command: Callable[[], int]) -> int:
    """Run `command`, and turn its failure into a line and an exit code."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot encode
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return command()
        finally:
            _flush_output()
    except SystemExit as stop:  # --help and --version
        if isinstance(stop.code, str):
            return _complain(stop.code, FAILED)
        return stop.code or 0
    except BrokenPipeError:  # as in `marfs ... | head`: the reader has seen enough
        return PIPE_CLOSED
    except KeyboardInterrupt:
        return _complain("interrupted", INTERRUPTED)
    except UsageError as error:
        return _complain(str(error), MISUSED)
    except Exception as error:
        if os.environ.get("MARFS_TRACEBACK"):
            raise
        return _complain(_explained(error), FAILED)


def _flush_output() -> None:
    """Fail now if the output cannot be written, and not again when Python exits."""
    try:
        print(end="", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        error.filename = "standard output"
        raise


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, MemoryError):
        return f"out of memory. {error}"
    if isinstance(error, ValueError | OSError | ImportError):
        return str(error)
    return f"{type(error).__name__}: {error} (set MARFS_TRACEBACK=1 to see where)"


def _complain(message: str, code: int) -> int:
    line = " ".join(part.strip() for part in message.splitlines())
    print(f"marfs: {visible(line)}", file=sys.stderr)
    return code
