"""Wall times that a user waits for: the help, a first run, and the gain from a second core.

python benchmarks/start_up.py
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import tables
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

from feature_agents import FeatureSelector
from feature_agents.benchmark.tables import markdown
from feature_env.datasets import load_dataset


def seconds(work: Callable, *arguments: object, **options: object) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def command(words: str, cache: str) -> float:
    marfs = [sys.executable, "-m", "feature_agents", *words.split()]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    return seconds(subprocess.run, marfs, env=environment, check=True, capture_output=True)


def start_up() -> pd.DataFrame:
    rows = []
    for words in ("--help", "select wdbc", "select wdbc --policy paper", "bench"):
        with tempfile.TemporaryDirectory() as cache:
            first, later = (f"{command(words, cache):.2f} s" for _ in range(2))
        rows.append({"command": f"marfs {words}", "first run": first, "later runs": later})
    return pd.DataFrame(rows)


def second_core() -> pd.DataFrame:
    X, _, y, _ = tables.split("musk2", 0)

    covertype = load_dataset("covertype")[:2]

    def fit(table: tuple, n_jobs: int, **options: object) -> None:
        FeatureSelector(n_jobs=n_jobs, random_state=0, **options).fit(*table)

    def grid_search(n_jobs: int) -> None:
        # With two workers the selector is left to find its own share of the cores.
        selector = FeatureSelector(reward="knn", random_state=0, n_jobs=1 if n_jobs == 1 else None)
        model = make_pipeline(selector, LogisticRegression(max_iter=500))
        grid = {"featureselector__max_features": [10, 20]}
        GridSearchCV(model, grid, cv=3, n_jobs=n_jobs, refit=False).fit(X, y)

    rows = []
    for name, work in {
        'A default fit on musk2 ("knn")': partial(fit, (X, y)),
        'A default fit on covertype ("linear")': partial(fit, covertype),
        '100 episodes of "trees" on musk2': partial(fit, (X, y), reward="trees", episodes=100),
        "GridSearchCV, six fits": grid_search,
    }.items():
        work(2)  # warms the cache and starts the workers
        one, two = np.median([[seconds(work, 1), seconds(work, 2)] for _ in range(3)], axis=0)
        rows.append({"job": name, "one core": f"{one:.1f} s", "two cores": f"{one / two:.2f}×"})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    print(markdown(start_up()), flush=True)
    print(markdown(second_core()))
