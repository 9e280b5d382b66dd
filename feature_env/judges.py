"""Fit a scikit-learn model on some rows of a subset, and score it on others."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit
from sklearn import config_context
from sklearn.base import clone
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.metrics import check_scoring
from sklearn.utils import _safe_indexing, gen_batches

from .arrays import Array, Floats, Indices, Mask
from .metrics import default_score, metric_name
from .models import make_model, model_inputs
from .narrowing import Columns, narrow
from .problem import Problem
from .weighting import class_balanced, fit_weighted, score_weighted

__all__ = ["Judge", "Rows", "Trial", "judge", "make_model"]

_SWALLOWED_CTRL_C = "Training interrupted by user"
_ROWS_AT_A_TIME = 2_000  # Ctrl-C is heard between them


def judge(
    problem: Problem,
    subset: Mask,
    train_rows: Indices,
    test_rows: Indices,
    model: Any = "linear",
    scoring: Any = None,
    seed: int = 0,
) -> float:
    """What `subset`, bool [N], scores on `test_rows` once `model` is fitted on `train_rows`.

    Args:
        model: a built-in reward's name or an estimator. An empty subset gets a model that
            knows only the target's distribution.
        scoring: a scikit-learn scorer or its name. Balanced accuracy or R² by default.
    """
    # Kernels do not check row numbers, so NumPy does it here.
    train, test = (np.arange(problem.n_rows)[rows] for rows in (train_rows, test_rows))
    return Judge(problem, model, scoring).trial(subset, train, test, seed).fit().score()


@dataclass
class Rows:
    """One side of a split. `y` is as in `Problem.y`."""

    X: Any
    y: Array
    weights: Floats | None


@dataclass
class Trial:
    """A model with the rows to fit and to score it on: all that a worker needs."""

    model: Any
    train: Rows
    test: Rows
    classes: Array
    scorer: Any

    def fit(self) -> "Trial":
        with quietly():
            fit_weighted(self.model, self.train.X, self._labels(self.train), self.train.weights)
        return self

    def score(self, weights: Floats | None = None) -> float:
        """The fitted model's score on the test rows, under `weights` in place of their own."""
        weights = self.test.weights if weights is None else weights
        if self.scorer is None:
            return default_score(self.test.y, self.predictions, weights)
        labels = self._labels(self.test)
        with quietly():
            return score_weighted(self.scorer, self.model, self.test.X, labels, weights)

    @cached_property
    def predictions(self) -> Array:
        """For each test row, a class number or a float."""
        batches = gen_batches(len(self.test.y), _ROWS_AT_A_TIME)
        with quietly():
            parts = [self.model.predict(_safe_indexing(self.test.X, rows)) for rows in batches]
        predicted = np.concatenate(parts).ravel()
        return self._class_numbers(predicted) if len(self.classes) else predicted.astype(float)

    def beliefs(self) -> Floats:
        """Class probabilities, float [test row, class], or the nearest that the model gives."""
        beliefs = np.zeros((len(self.test.y), len(self.classes)))
        known = self._class_numbers(getattr(self.model, "classes_", []))
        with quietly():
            if len(known) and hasattr(self.model, "predict_proba"):
                beliefs[:, known] = self.model.predict_proba(self.test.X)
            elif len(known) == 2 and hasattr(self.model, "decision_function"):
                margin = np.ravel(self.model.decision_function(self.test.X))
                beliefs[:, known] = expit(np.outer(margin, [-2, 2]))
            else:
                beliefs[:] = self.predictions[:, None] == np.arange(len(self.classes))
        return beliefs

    def _labels(self, rows: Rows) -> Array:
        return self.classes[rows.y] if len(self.classes) else rows.y

    def _class_numbers(self, labels: Any) -> Indices:
        numbers: Indices = pd.Index(self.classes).get_indexer(labels)
        return numbers


class Judge:
    """Sets up trials of one model and one scorer on a problem. The arguments are `judge`'s."""

    def __init__(self, problem: Problem, model: Any, scoring: Any = None) -> None:
        if not isinstance(model, str) and (isinstance(model, type) or not hasattr(model, "fit")):
            raise ValueError(f"Expected an estimator object, such as Ridge(), not {model!r}.")
        if not (scoring is None or isinstance(scoring, str) or callable(scoring)):
            raise ValueError(f"scoring must be one scorer or its name, not {scoring!r}.")
        self.problem, self.model = problem, model
        self.name = model if isinstance(model, str) else type(model).__name__
        self.metric = metric_name(problem, scoring)
        self.scorer = None if scoring is None else check_scoring(scoring=scoring)
        is_balanced = self.scorer is None or "balanced_accuracy" in metric_name(
            problem, self.scorer
        )
        takes_weights = isinstance(model, str) and model in ("linear", "trees")
        self._balances_classes = problem.n_classes > 0 and is_balanced and takes_weights
        self._classes = _acceptable_labels(problem.classes)
        self._column_names = pd.Index(problem.column_names)

    def trial(self, subset: Mask, train: Indices, test: Indices, seed: int = 0) -> Trial:
        """The unfitted trial of `subset`, bool [N]."""
        problem, subset = self.problem, np.asarray(subset, bool)
        train_weights, test_weights = (
            None if problem.weights is None else problem.weights[rows] for rows in (train, test)
        )
        if not subset.any():
            model = DummyClassifier() if problem.n_classes else DummyRegressor()
            X_train, X_test = np.zeros((len(train), 1)), np.zeros((len(test), 1))
        elif isinstance(self.model, str):
            model = make_model(self.model, problem, seed, len(train))
            X_train, X_test = model_inputs(self.model, problem, subset, train, test)
            if self._balances_classes:
                train_weights = class_balanced(problem.y[train], train_weights)
        else:
            columns = problem.columns(subset)
            model = _seeded_clone(self.model, seed)
            narrow(model, Columns(self._column_names, columns))
            X_train, X_test = (_part(problem.X, rows, columns) for rows in (train, test))
        return Trial(
            model,
            Rows(X_train, problem.y[train], train_weights),
            Rows(X_test, problem.y[test], test_weights),
            self._classes,
            self.scorer,
        )


@contextmanager
def quietly() -> Iterator[None]:
    """Silence the warnings that thousands of fits would repeat, and pass weights by name."""
    with warnings.catch_warnings(action="ignore"), config_context(enable_metadata_routing=False):
        # scikit-learn's networks swallow Ctrl-C, and leave only this warning.
        warnings.filterwarnings("error", _SWALLOWED_CTRL_C)
        try:
            yield
        except UserWarning as warning:
            if str(warning).startswith(_SWALLOWED_CTRL_C):
                raise KeyboardInterrupt from None
            raise


def _acceptable_labels(classes: Array) -> Array:
    """The user's labels, unless scikit-learn would refuse them as classes, as it does 0.5."""
    content = pd.api.types.infer_dtype(classes)
    is_whole = content == "floating" and not (classes % 1).any()
    acceptable = is_whole or content in ("string", "integer", "boolean")
    return classes if acceptable else np.arange(len(classes))


def _seeded_clone(estimator: Any, seed: int) -> Any:
    model = clone(estimator, safe=False)
    params = model.get_params() if hasattr(model, "get_params") else {}
    unset = [name for name in params if name.endswith("random_state") and params[name] is None]
    if unset:
        model.set_params(**{name: (seed + nth) % 2**31 for nth, name in enumerate(sorted(unset))})
    return model


def _part(X: Any, rows: Indices, columns: Mask) -> Any:
    if isinstance(X, pd.DataFrame):
        return X.iloc[rows, np.flatnonzero(columns)]
    return X[:, columns].tocsr()[rows] if sparse.issparse(X) else X[np.ix_(rows, columns)]
