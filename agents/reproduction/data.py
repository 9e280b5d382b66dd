"""The paper's data sets as problems, and variants of them, which are named "data/variant"."""

import numpy as np

from feature_env import Problem
from feature_env.datasets import Dataset
from feature_env.splits import Splitter

SAMPLE_ROWS = 50_000
BALANCED_ROWS = 2_160  # of each class, as in covertype's original training and validation rows


def base_name(data: str) -> str:
    return data.partition("/")[0]


def make_problem(data: str, dataset: Dataset, max_rows: int | None = None) -> Problem:
    """As in the paper, rows are not grouped, unless the variant is "by molecule".

    The variants of covertype are samples of it, to make room for slow classifiers.
    """
    variant, rng = data.partition("/")[2], np.random.default_rng(0)
    X, y, groups = dataset
    if variant == "logarithms":
        X = np.log1p(X.astype(float))
    if variant == "two classes":
        y = y == y.mode()[0]
    problem = Problem(
        X, y, task="classification", groups=groups if variant == "by molecule" else None
    )
    if variant == "balanced":
        classes = (np.flatnonzero(problem.y == label) for label in range(problem.n_classes))
        problem = problem.take(
            np.concatenate([rng.permutation(c)[:BALANCED_ROWS] for c in classes])
        )
    max_rows = max_rows or (SAMPLE_ROWS if variant else problem.n_rows)
    if max_rows < problem.n_rows:
        problem = problem.take(np.concatenate(Splitter(problem).split(rng, max_rows)))
    return problem
