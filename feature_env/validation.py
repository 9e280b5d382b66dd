"""Turn what a user passes as table, target, groups and weights into checked arrays."""

from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from .arrays import Array, Floats, Indices

Task: TypeAlias = Literal["classification", "regression"]
TASKS = ("classification", "regression")
_SMALL_COPY = 1 << 23  # cells


def checked_table(X: Any) -> Any:
    """Return `X` as a pandas DataFrame, a 2-D NumPy array or a CSC matrix, dtypes kept."""
    if hasattr(X, "to_pandas"):  # Polars and Arrow
        X = X.to_pandas()
    elif sparse.issparse(X):
        X = X.tocsc() if X.ndim == 2 else X
    elif isinstance(X, pd.DataFrame):
        # `read_csv` leaves each column in a block of its own, which makes every later step slow.
        X = X.copy() if X.shape[1] > 100 and X.size < _SMALL_COPY else X
    else:
        array = np.asarray(X)
        # NumPy turns the numbers of a mixed list into text; objects keep them numbers.
        X = np.asarray(X, dtype=object) if array.dtype.kind in "US" else array
    if X.ndim != 2:
        raise ValueError(f"X must be a table of rows and columns, but has shape {X.shape}.")
    if X.shape[1] == 0:
        raise ValueError("X has no columns to choose from.")
    if X.shape[0] < 3:
        raise ValueError(f"X has {X.shape[0]} sample(s); scoring a subset takes at least 3 rows.")
    return X


def checked_column(values: Any, name: str, n_rows: int) -> pd.Series:
    """Return `values` as a Series with one present value for each row."""
    if hasattr(values, "to_pandas"):
        values = values.to_pandas()
    if not isinstance(values, pd.Series | pd.Categorical):
        values = np.asarray(values, dtype=object if isinstance(values, list) else None)
        if values.ndim == 2 and values.shape[1] == 1:
            values = values[:, 0]
        if values.ndim != 1:
            raise ValueError(f"{name} must be one column, but has shape {values.shape}.")
    column = pd.Series(values).infer_objects()
    if len(column) != n_rows:
        raise ValueError(f"X has {n_rows} rows but {name} has {len(column)}.")
    if (missing := column.isna().to_numpy()).any():
        raise ValueError(
            f"{name} is missing (NaN) in {missing.sum()} row(s), first at row {missing.argmax()}."
        )
    return column


def infer_task(y: pd.Series) -> Task:
    """Text, booleans, two values and whole numbers that look like codes are classes."""
    if y.dtype.kind not in "iuf":
        return "classification"
    values, counts = np.unique(y.to_numpy(float), return_counts=True)
    if len(values) <= 2:
        return "classification"
    if (values != np.round(values)).any():
        return "regression"
    few_and_repeated = len(values) <= 20 and np.median(counts) >= 2
    numbered = values[0] in (0, 1) and (np.diff(values) == 1).all()
    evenly_filled = counts.min() >= max(5, counts.max() / 10)
    is_code = few_and_repeated or (numbered and evenly_filled and len(values) <= 100)
    return "classification" if is_code else "regression"


def checked_classes(y: pd.Series) -> tuple[Indices, Array]:
    """Return each row's class number, and the labels in sorted order."""
    codes, classes = pd.factorize(y.to_numpy(), sort=True)
    if len(classes) < 2:
        raise ValueError(f"The target has only one class, {classes.tolist()[0]!r}.")
    if np.bincount(codes).max() < 2:
        raise ValueError("Every row of the target is a class of its own: is it an id?")
    return codes, np.asarray(classes)


def checked_numbers(column: pd.Series, name: str) -> Floats:
    """Return `column` as finite floats."""
    try:
        numbers: Floats = column.to_numpy(float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from None
    if not np.isfinite(numbers).all():
        raise ValueError(f"{name} holds infinity, first at row {np.isinf(numbers).argmax()}.")
    return numbers


def checked_weights(weights: Any, n_rows: int) -> Floats:
    """Return one non-negative weight for each row."""
    name = "sample_weight"
    numbers = checked_numbers(checked_column(weights, name, n_rows), name)
    if (numbers < 0).any():
        raise ValueError(f"{name} is negative at row {(numbers < 0).argmax()}.")
    if not numbers.any():
        raise ValueError(f"{name} is zero in every row: at least one weight must be non-zero.")
    return numbers
