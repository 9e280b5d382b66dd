"""Row weights for any estimator and scorer: as an argument, or else by repeating rows."""

from inspect import Parameter, signature
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing  # public, in spite of its name
from sklearn.utils.validation import has_fit_parameter

from .arrays import Array, Floats, Indices

_MAX_GROWTH = 10  # whole weights are repeated exactly up to this many times the rows


def fit_weighted(model: Any, X: Any, y: Array, weights: Floats | None) -> None:
    """Fit `model` so that a row of weight 2 counts as two rows."""
    if weights is None:
        model.fit(X, y)
    elif names := _weight_arguments(model):
        model.fit(X, y, **dict.fromkeys(names, weights))
    else:
        rows = _repeated_rows(weights)
        model.fit(_safe_indexing(X, rows), y[rows])


def score_weighted(scorer: Any, model: Any, X: Any, y: Array, weights: Floats | None) -> float:
    """Call `scorer` so that a row of weight 2 counts as two rows."""
    if weights is None:
        return float(scorer(model, X, y))
    # What `make_scorer` returns always takes weights, even if the metric inside does not.
    if "sample_weight" in signature(getattr(scorer, "_score_func", scorer)).parameters:
        return float(scorer(model, X, y, sample_weight=weights))
    rows = _repeated_rows(weights)
    return float(scorer(model, _safe_indexing(X, rows), y[rows]))


def class_balanced(classes: Indices, weights: Floats | None) -> Floats:
    """Rescale weights so that every class present weighs the same, and their sum stays."""
    weights = np.ones(len(classes)) if weights is None else weights
    totals = np.bincount(classes, weights)
    share = weights.sum() / np.count_nonzero(totals)
    balanced: Floats = weights * share / np.where(totals > 0, totals, 1)[classes]
    return balanced


def _weight_arguments(model: Any) -> list[str]:
    """The arguments of `model.fit` that take weights; none if its predictor takes none."""
    if isinstance(model, Pipeline):
        by_step = [
            [f"{name}__{argument}" for argument in _weight_arguments(step)]
            for name, step in model.steps
            if hasattr(step, "fit")
        ]
        return [argument for step in by_step for argument in step] if by_step[-1] else []
    if has_fit_parameter(model, "sample_weight"):
        return ["sample_weight"]
    inner = getattr(model, "estimator", getattr(model, "regressor", None))
    kinds = [parameter.kind for parameter in signature(model.fit).parameters.values()]
    return _weight_arguments(inner) if inner is not None and Parameter.VAR_KEYWORD in kinds else []


def _repeated_rows(weights: Floats) -> Indices:
    """Each row about as often as its weight says (systematic resampling)."""
    n_rows = np.count_nonzero(weights)
    if (weights % 1).any() or weights.sum() > _MAX_GROWTH * n_rows:
        weights = weights * (n_rows / weights.sum())
    counts = np.diff(np.round(np.cumsum(weights)), prepend=0).astype(np.intp)
    return np.repeat(np.arange(len(weights)), counts)
