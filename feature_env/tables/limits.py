"""How large a table may be. Each limit is checked before the table is held in memory."""

import math
import os
import sys
from contextlib import suppress
from pathlib import Path

MAX_ROWS = 50_000_000
MAX_COLUMNS = 1_000_000
MAX_CELLS = 2_000_000_000
MAX_BYTES = 64 << 30  # of text, unpacked
MAX_LINE_BYTES = 64 << 20
MAX_PACKING = 500  # times that a packed file may grow, once it is past `_ANY_PACKING_BYTES`
_ANY_PACKING_BYTES = 256 << 20

BYTES_A_NUMBER = 16  # a float, held twice while the table is put together
BYTES_AN_OBJECT = 80  # a cell that passes through Python


def check_shape(n_rows: int, n_columns: int, bytes_a_cell: int = BYTES_A_NUMBER) -> None:
    """Refuse a table that has at least this many rows and columns, if that is too many."""
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise ValueError(f"It is too large: the limit is {limit:,} {what}.")
    check_memory(n_rows * n_columns * bytes_a_cell)


def check_unpacked(size: int, packed_size: int) -> None:
    """Refuse a file of `packed_size` bytes that holds at least `size`, if that is too much."""
    if size > MAX_BYTES:
        raise ValueError(f"It is too large: the limit is {MAX_BYTES >> 30} GiB, unpacked.")
    if size > max(_ANY_PACKING_BYTES, MAX_PACKING * packed_size):
        raise ValueError(
            f"It is too large: it unpacks past the limit of {MAX_PACKING} times its size."
        )


def check_memory(needed: int) -> None:
    if needed > (limit := memory_limit()):
        raise ValueError(
            f"It is too large for the memory limit here, {limit / 2**30:.1f} GiB. "
            "Save a sample of its rows, or fewer columns."
        )


def memory_limit() -> float:
    """The most that this process may hold: by the machine, its container and its `ulimit`."""
    limits = [math.inf]
    if sys.platform != "win32":
        import resource

        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
        limits += [resource.getrlimit(cap)[0] for cap in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min(limit for limit in limits if limit > 0)
