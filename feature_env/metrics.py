"""The scores that are used when the user names no scorer."""

from typing import Any

import numpy as np

from .arrays import Array, Floats, Indices
from .problem import Problem
from .weighting import class_balanced


def metric_name(problem: Problem, scoring: Any = None) -> str:
    """What results call the metric that judges subsets."""
    if scoring is None:
        return "balanced_accuracy" if problem.n_classes else "r2"
    if isinstance(scoring, str):
        return scoring
    function = getattr(scoring, "_score_func", scoring)
    return str(getattr(function, "__name__", type(function).__name__))


def default_score(truth: Array, predicted: Array, weights: Floats | None) -> float:
    """Balanced accuracy if `truth` holds class numbers, and R² if it holds floats."""
    if truth.dtype.kind != "f":
        return float(np.average(predicted == truth, weights=class_balanced(truth, weights)))
    spread = np.average((truth - np.average(truth, weights=weights)) ** 2, weights=weights)
    error = np.average((truth - predicted) ** 2, weights=weights)
    return float(1 - error / spread) if spread > 0 else float(error == 0)


def class_agreement(truth: Indices, beliefs: Floats, weights: Floats | None) -> float:
    """A smooth balanced accuracy: the cosine between class probabilities and the truth.

    Both are measured from even odds, and every class weighs the same. Any constant answer
    scores 0 and a perfect one 1. Unlike a log loss or a Brier score, it never ranks a useful
    but overconfident model, such as a deep tree, below no model at all.
    """
    weights = class_balanced(truth, weights)
    actual = np.eye(beliefs.shape[1])[truth]
    even = np.average(actual, axis=0, weights=weights)
    actual, believed = actual - even, beliefs - even
    lengths = np.sqrt(weights @ (actual**2).sum(axis=1) * (weights @ (believed**2).sum(axis=1)))
    if lengths < 1e-9 * weights.sum():
        return 0.0
    return float(weights @ (actual * believed).sum(axis=1) / lengths)
