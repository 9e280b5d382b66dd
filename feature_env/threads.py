"""Share kernel calls among threads.

Kernels release the GIL, so plain threads run them side by side. Unlike Numba's own thread
pool, these survive a fork and may be used from several threads at once.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController


def thread_count(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does, except that None is every core this process is given.

    joblib tells its workers their share in OMP_NUM_THREADS, so nested use does not oversubscribe.
    """
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0: use 1 for one core, or -1 for all.")
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    given = os.environ.get("OMP_NUM_THREADS", "")
    cores = int(given) if given.isdigit() else _cores()
    return max(1, cores + 1 + (n_jobs or -1))


def spread(work: Callable[[int, int], None], n_threads: int) -> None:
    """Call `work(first, step)` once on each thread; it does items first, first + step, ...

    Waking a thread takes some 50 µs, so pass `n_threads=1` for less work than that.
    """
    if n_threads == 1:
        return work(0, 1)
    pool = _pool(os.getpid(), n_threads - 1)
    others = [pool.submit(work, first, n_threads) for first in range(1, n_threads)]
    work(0, n_threads)
    for other in others:
        other.result()
    return None


def one_blas_thread() -> AbstractContextManager[object]:
    """Hold BLAS to one thread, so that sums do not depend on the cores.

    A replay needs that: a last digit that differs could make a policy ask for other masks.
    """
    limit: AbstractContextManager[object] = _blas_pools().limit(limits=1)
    return limit


@cache
def _blas_pools() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@cache
def _cores() -> int:
    return int(joblib.cpu_count())


@cache
def _pool(process: int, size: int) -> ThreadPoolExecutor:
    """One pool for each process, because a fork does not copy threads."""
    return ThreadPoolExecutor(size, thread_name_prefix="marfs")
