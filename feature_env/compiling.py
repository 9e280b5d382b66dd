"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable

from .arrays import Block

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that loops vectorise, but NaN and infinity keep their meaning.
OPTIONS = {"fastmath": {"reassoc", "contract", "nsz", "arcp"}, "error_model": "numpy"}
CACHE_LINE = 16  # float32 values


def kernel(function: Function) -> Function:
    """Compile `function` at its first call, cache it on disk, and run it without the GIL."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache can be written
        return cast(Function, numba.njit(nogil=True, **OPTIONS)(function))


def part(function: Function) -> Function:
    """Let kernels call `function`. It is compiled into them, and stays plain Python outside."""
    return cast(Function, register_jitable(**OPTIONS)(function))


@part
def aligned_zeros(size: int) -> Block:
    """A flat array that starts on a cache line, so that no vector straddles two."""
    roomy = np.zeros(size + CACHE_LINE, np.float32)
    skip = -np.int64(roomy.ctypes.data // 4) % CACHE_LINE
    return roomy[skip : skip + size]
