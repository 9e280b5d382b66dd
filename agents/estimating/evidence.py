"""Whether a subset does better than no features, judged without searching again.

A search finds high scores even in noise, so its own scores cannot tell. Each test here allows
for the choosing, and passes pure noise about once in a hundred times.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from feature_env import Problem
from feature_env.arrays import Floats, Indices, Mask
from feature_env.copies import Splits
from feature_env.judges import Judge
from feature_env.screening import relevance
from feature_env.splits import Splitter

from ..searching import Settings
from ..training import Run
from .folds import judging_model

ALPHA = 0.01
_MAX_ROWS, _MAX_INPUTS, _N_FOLDS, _N_REPEATS = 20_000, 100, 5, 3
# Cross-validated predictions share training rows, which widens the spread of z under noise.
_CV_SPREAD = 1.3


def beats_no_features(problem: Problem, settings: Settings, run: Run) -> bool:
    """True at the first test that passes. On most real tables that is the one with no fit."""
    splitter, rng = Splitter(problem), np.random.default_rng(settings.seed)
    rows = splitter.sample(np.arange(problem.n_rows), _MAX_ROWS / problem.n_rows, rng)
    if _has_strong_column(problem, run, rows):
        return True

    def folds() -> Splits:
        whole = splitter.folds(rng, _N_FOLDS)
        return [(np.intersect1d(train, rows), np.intersect1d(test, rows)) for train, test in whole]

    judge = Judge(problem, judging_model(problem, settings, run))
    z = _cross_validated_z(judge, folds(), lambda train: run.subset)
    size, n = int(run.subset.sum()), problem.n_features
    log_subsets = -np.log(n + 1) - special.betaln(n - size + 1, size + 1)  # n choose size
    if z > _needed_z(log_subsets + np.log(size)):
        return True  # more than the luckiest of all the subsets of this size would reach
    if z < _needed_z(0):
        return False  # no more than chance, even with the search's flattery

    def screened(train: Indices) -> Mask:
        return np.argsort(np.argsort(-relevance(problem.take(train)))) < max(size, 10)

    # Few rows and many columns: see whether a cheap selector, nested honestly, finds a signal.
    linear = Judge(problem, "linear")
    repeats = [_cross_validated_z(linear, folds(), screened) for _ in range(_N_REPEATS)]
    return bool(np.mean(repeats) > _needed_z(0))


def _needed_z(log_tries: float) -> float:
    """The z that the best of exp(`log_tries`) useless candidates passes with chance `ALPHA`."""
    return float(-special.ndtri_exp(np.log(ALPHA) - log_tries))


def _has_strong_column(problem: Problem, run: Run, rows: Indices) -> bool:
    encoding = problem.encoding
    inputs = np.flatnonzero(encoding.inputs(run.subset))
    rank = np.argsort(run.order)[encoding.feature_of_input[inputs]]
    inputs = inputs[np.argsort(rank, kind="stable")[:_MAX_INPUTS]]
    values = _centred(problem, rows, encoding.standardised(inputs, rows, len(rows)).T)
    targets = _targets(problem, rows).T[problem.n_classes == 2 :]
    needed = _needed_z(np.log(2 * encoding.width * len(targets)))
    return any((abs(_z(problem, rows, values * t[:, None])) > needed).any() for t in targets)


def _cross_validated_z(judge: Judge, folds: Splits, choose: Callable[[Indices], Mask]) -> float:
    """How clearly the held-out predictions go with the target, in standard errors."""
    problem, answers = judge.problem, []
    try:
        for train, test in folds:
            trial = judge.trial(choose(train), train, test).fit()
            answers.append(trial.beliefs() if problem.n_classes else trial.predictions[:, None])
    except Exception:  # a model that cannot be fitted, as on a handful of rows, shows nothing
        return 0.0
    rows = np.concatenate([test for _, test in folds])
    agreement = _centred(problem, rows, np.concatenate(answers)) * _targets(problem, rows)
    return float(_z(problem, rows, agreement.sum(axis=1, keepdims=True))[0]) / _CV_SPREAD


def _targets(problem: Problem, rows: Indices) -> Floats:
    """Centred, float [row, class] or [row, 1]."""
    y = problem.y[rows, None]
    return _centred(problem, rows, y == np.arange(problem.n_classes) if problem.n_classes else y)


def _centred(problem: Problem, rows: Indices, values: Any) -> Floats:
    weights = None if problem.weights is None else problem.weights[rows]
    centred: Floats = values - np.average(values, axis=0, weights=weights)
    return centred


def _z(problem: Problem, rows: Indices, terms: Floats) -> Floats:
    """Each column's sum over its standard error. A row group is one observation."""
    if problem.weights is not None:
        terms = terms * problem.weights[rows, None]
    if problem.groups is not None:
        terms = pd.DataFrame(terms).groupby(problem.groups[rows]).sum().to_numpy()
    z: Floats = terms.sum(axis=0) / (np.linalg.norm(terms, axis=0) + np.finfo(float).tiny)
    return z
