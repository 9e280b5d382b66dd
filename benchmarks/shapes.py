"""Tables of many shapes for timing, and a way to measure time and memory. Unix only."""

import multiprocessing
import resource
import signal
import sys
import time
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse

SHAPES = ["50 × 20,000", "5,000 × 1,000", "1,000,000 × 100", "sparse text", "mixed"]
TASKS = {"2 classes": 2, "8 classes": 8, "regression": 0}


def make_table(shape: str) -> tuple[object, np.ndarray]:
    """A table, and a noisy signal from a few of its columns."""
    rng = np.random.default_rng(1)
    if shape == "sparse text":  # 20,000 documents of 80 words, from 50,000 with Zipf's frequencies
        words = (50_000 ** rng.random(1_600_000)).astype(int)
        X = sparse.csr_matrix((np.ones(len(words)), (np.arange(len(words)) // 80, words)))
        return X, X[:, 20:60] @ rng.normal(size=40) + rng.normal(size=20_000)
    size = "20,000 × 60" if shape == "mixed" else shape
    X = rng.standard_normal([int(side.replace(",", "")) for side in size.split("×")])
    signal = X[:, :8].sum(axis=1) + rng.normal(size=len(X))
    if shape == "mixed":  # a tenth of the cells are gaps, and every third column is a category
        X = pd.DataFrame(X).mask(rng.random(X.shape) < 0.1).add_prefix("x")
        for name in X.columns[::3]:
            X[name] = pd.qcut(X[name], 12, labels=list("abcdefghijkl"))
    return X, signal


def target(signal: np.ndarray, n_classes: int) -> np.ndarray:
    return pd.qcut(signal, n_classes, labels=False) if n_classes else signal


def megabytes(X: object) -> float:
    if sparse.issparse(X):
        return (X.data.nbytes + X.indices.nbytes) / 1e6
    return (X.memory_usage().sum() if isinstance(X, pd.DataFrame) else X.nbytes) / 1e6


def peak_megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 976.6)


def measured(work: Callable, limit: int = 0) -> tuple[float, float]:
    """The processor seconds of `work` in a fork, and the megabytes that it adds at its peak.

    Both are infinite if it takes more than `limit` seconds.
    """
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def run() -> None:
        signal.setitimer(signal.ITIMER_PROF, limit)
        before, began = resource.getrusage(resource.RUSAGE_SELF), time.process_time()
        work()
        after = resource.getrusage(resource.RUSAGE_SELF)
        sender.send((time.process_time() - began, peak_megabytes(after) - peak_megabytes(before)))

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join()
    if child.exitcode not in (0, -signal.SIGPROF):
        raise RuntimeError("The measurement failed.")
    return receiver.recv() if receiver.poll() else (np.inf, np.inf)
