"""A validated table, with the rules on what may be chosen from it."""

import copy
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from . import validation
from .arrays import Array, Floats, Indices, Mask
from .encoding import Encoding
from .features import column_positions, group_columns
from .validation import Task


class Problem:
    """A table, its target, and the limits on a subset.

    Args:
        X: a NumPy array, a pandas or Polars DataFrame, or a sparse matrix.
        y: one label or number for each row.
        task: "classification" or "regression". Inferred from `y` by default.
        groups: one id for each row. No group lies on both sides of a split.
        weights: one weight for each row, used in fitting and in scoring.
        feature_groups: lists of columns that go together. A group counts as one feature.
        keep: columns that every subset holds. They count toward the size.
        min_features, max_features: the sizes that an answer may have.
        cost: what each chosen feature takes off a score: one number, or one for each feature.

    Attributes:
        X: the table, as a pandas DataFrame, a NumPy array or a CSC matrix.
        y: class numbers (positions in `classes`), or floats for regression.
        n_features: N, the length of a mask.
    """

    def __init__(
        self,
        X: Any,
        y: Any,
        *,
        task: Task | None = None,
        groups: Any = None,
        weights: Any = None,
        feature_groups: Any = None,
        keep: Any = None,
        min_features: int = 1,
        max_features: int | None = None,
        cost: Any = 0.0,
    ) -> None:
        self.X = validation.checked_table(X)
        self._set_target(y, task)
        self.groups: Indices | None = None
        if groups is not None:
            self.groups = pd.factorize(validation.checked_column(groups, "groups", self.n_rows))[0]
        self.weights = None if weights is None else validation.checked_weights(weights, self.n_rows)

        unnamed = (f"x{position}" for position in range(self.X.shape[1]))
        self.column_names = [str(name) for name in getattr(self.X, "columns", unnamed)]
        self.feature_of_column, self.feature_names = group_columns(
            self.column_names, feature_groups
        )
        self.n_features = len(self.feature_names)
        self.keep: Mask = np.zeros(self.n_features, bool)
        if keep is not None:
            kept_columns = column_positions(keep, self.column_names, "keep")
            self.keep[self.feature_of_column[kept_columns]] = True
        self._set_sizes(min_features, max_features)
        if np.shape(cost) not in ((), (self.n_features,)) or not np.isfinite(cost).all():
            raise ValueError(f"cost must be one finite number, or {self.n_features} of them.")
        self.cost: Floats = np.full(self.n_features, cost, float)

    def _set_target(self, y: Any, task: Task | None) -> None:
        if y is None:
            raise ValueError(
                "Selecting features requires y to be passed, but the target y is None."
            )
        if task is not None and task not in validation.TASKS:
            raise ValueError(f"task must be 'classification' or 'regression', not {task!r}.")
        target = validation.checked_column(y, "The target", self.n_rows)
        self.task: Task = task or validation.infer_task(target)
        self.y: Array
        self.classes: Array = np.empty(0)
        if self.task == "classification":
            self.y, self.classes = validation.checked_classes(target)
        else:
            self.y = validation.checked_numbers(target, "A regression target")
            if self.y.min() == self.y.max():
                raise ValueError(f"The target is {self.y[0]} in every row.")

    def _set_sizes(self, smallest: int, largest: int | None) -> None:
        largest = self.n_features if largest is None else largest
        for name, size in (("min_features", smallest), ("max_features", largest)):
            if isinstance(size, bool) or not isinstance(size, int | np.integer) or size < 1:
                raise ValueError(f"{name} must be a whole number of at least 1, not {size!r}.")
        kept = int(self.keep.sum())
        if smallest > self.n_features:
            raise ValueError(f"Cannot select {smallest} features out of {self.n_features}.")
        if smallest > largest:
            raise ValueError(f"Cannot select {smallest} features with max_features={largest}.")
        if kept > largest:
            raise ValueError(f"keep holds {kept} features, but at most {largest} may be selected.")
        self.min_features = max(int(smallest), kept)
        self.max_features = min(int(largest), self.n_features)

    @property
    def n_rows(self) -> int:
        return int(self.X.shape[0])

    @property
    def n_classes(self) -> int:
        """The number of classes; 0 for regression."""
        return len(self.classes)

    @property
    def labels(self) -> Array:
        """The target in the user's own labels."""
        return self.classes[self.y] if self.n_classes else self.y

    @cached_property
    def encoding(self) -> Encoding:
        """The table as numbers, for the built-in models."""
        return Encoding(self.X, self.feature_of_column)

    def forget_encoding(self) -> None:
        """Free the memory of `encoding`, which is built again if it is needed."""
        vars(self).pop("encoding", None)

    def columns(self, subset: Mask) -> Mask:
        """Turn a mask over features into a mask over the table's columns."""
        return subset[..., self.feature_of_column]

    def names(self, subset: Mask) -> list[str]:
        """The names of a subset's columns."""
        return [self.column_names[column] for column in np.flatnonzero(self.columns(subset))]

    def take(self, rows: Indices) -> "Problem":
        """The same problem on a copy of some rows, with no way back to the others."""
        part = copy.copy(self)
        part.forget_encoding()
        part.X = self.X.iloc[rows] if isinstance(self.X, pd.DataFrame) else self.X[rows]
        part.y = self.y[rows]
        part.groups = None if self.groups is None else self.groups[rows]
        part.weights = None if self.weights is None else self.weights[rows]
        return part

    def ranked(self, subset: Mask, priority: Array) -> Indices:
        """Order the features: kept ones, the rest of `subset`, the others; each by `priority`."""
        return np.lexsort((-priority, ~subset, ~self.keep))

    def resized(self, subset: Mask, priority: Array) -> Mask:
        """Add the kept features to `subset`, and trim or fill it by `priority` to a legal size."""
        size = np.clip((subset | self.keep).sum(), self.min_features, self.max_features)
        legal = np.zeros(self.n_features, bool)
        legal[self.ranked(subset, priority)[:size]] = True
        return legal
