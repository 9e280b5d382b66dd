"""Exact copies of a row. Left alone, they let a model be tested on what it was trained on."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from scipy import sparse

from .arrays import Array, Indices
from .problem import Problem

Splits: TypeAlias = list[tuple[Indices, Indices]]

MAX_MERGED_CELLS = 1 << 23  # a larger table is not copied for the sake of merging rows
_CHUNK_CELLS = 1 << 17
_MAX_MEAN_COPIES = 20  # beyond this, a table is a count of patterns rather than of records
_MAX_CHANCE_SHARE = 0.1  # of the distinct rows that would match another if columns were independent


def without_copies(problem: Problem, splits: Splits | None = None) -> tuple[Problem, Splits | None]:
    """Put the rows in a form in which a row of weight k and k copies of it are the same thing.

    Rows of weight zero go. Copies become one weighted row, if they share their row group and
    their side of each of `splits`. Weighted rows are sorted by their content.
    """
    weights = np.ones(problem.n_rows) if problem.weights is None else problem.weights
    if problem.X.size > MAX_MERGED_CELLS:
        return problem, splits
    rows = np.flatnonzero(weights)
    keys = _record_keys(problem)
    copies_are_real = _are_real_copies(problem.X, keys, rows)
    if problem.groups is not None:
        keys = _mixed(keys) + problem.groups.astype(np.uint64)
    for split in splits or ():
        for side in split:
            keys = _mixed(keys) + np.bincount(side, minlength=len(keys)).astype(np.uint64)
    weights = weights[rows]
    _, first, record = np.unique(keys[rows], return_index=True, return_inverse=True)
    if copies_are_real and len(first) < len(rows):
        rows, weights = rows[first], np.bincount(record, weights).astype(float)
    elif (weights != 1).any():
        order = np.argsort(record, kind="stable")
        rows, weights = rows[order], weights[order]
    elif problem.weights is None:
        return problem, splits
    if splits and not (splits := splits_within(splits, rows, problem.n_rows)):
        raise ValueError("Every split of cv has a side whose rows all weigh zero.")
    merged = problem.take(rows)
    merged.weights = weights if (weights != 1).any() else None
    return merged, splits


def copy_numbers(problem: Problem) -> Indices | None:
    """A number for each row that its copies share; None if there are none beyond chance."""
    keys = _record_keys(problem)
    if not _are_real_copies(problem.X, keys, np.arange(problem.n_rows)):
        return None
    return np.unique(keys, return_inverse=True)[1]


def splits_within(splits: Splits, rows: Indices, n_rows: int) -> Splits:
    """What is left of `splits` in the table that consists of `rows`."""
    position = np.full(n_rows, -1)
    position[rows] = np.arange(len(rows))
    moved = [(np.sort(position[train]), np.sort(position[test])) for train, test in splits]
    inside = [(train[train >= 0], test[test >= 0]) for train, test in moved]
    return [(train, test) for train, test in inside if len(train) and len(test)]


def row_hashes(X: Any, shuffle: np.random.Generator | None = None) -> Array:
    """uint64 [row], equal for equal rows in any container.

    With `shuffle`, each cell comes from a random row, as if the columns were independent.
    """
    n_rows, n_columns = X.shape
    hashes = np.zeros(n_rows, np.uint64)
    factors = _mixed(np.arange(1, n_columns + 1)) | np.uint64(1)
    if sparse.issparse(X):
        cells = X.tocoo()
        rows = shuffle.integers(n_rows, size=cells.nnz) if shuffle else cells.row
        np.add.at(hashes, rows, _mixed(cells.data.astype(float) + 0.0) * factors[cells.col])
        return hashes
    for rows, columns, cells in _cell_hashes(pd.DataFrame(X, copy=False).infer_objects()):
        if shuffle:
            cells = np.take_along_axis(cells, shuffle.integers(len(cells), size=cells.shape), 0)
        hashes[rows] += cells @ factors[columns]
    return hashes


def _cell_hashes(frame: pd.DataFrame) -> Iterator[tuple[slice, Any, Array]]:
    """The table's cells as uint64 [row, column], a block at a time."""
    is_number = np.array([dtype.kind in "biuf" for dtype in frame.dtypes])
    numeric = np.flatnonzero(is_number)
    height = min(len(frame), 4096)
    width = _CHUNK_CELLS // height
    for top in range(0, len(frame), height):
        rows = slice(top, top + height)
        for left in range(0, len(numeric), width):
            columns = numeric[left : left + width]
            numbers = frame.iloc[rows].iloc[:, columns].to_numpy(float, na_value=np.nan)
            yield rows, columns, _mixed(np.where(np.isnan(numbers), np.nan, numbers + 0.0))
    for position in np.flatnonzero(~is_number):
        column = frame.iloc[:, position]
        column = column.astype(str) if column.dtype == object else column
        hashes = pd.util.hash_pandas_object(column, index=False).to_numpy()
        yield slice(None), [position], hashes[:, None]


def _mixed(values: Array) -> Array:
    """Scramble 8-byte values. Zero stays zero, so sparse and dense tables agree."""
    mixed: Array = pd.util.hash_array(values.ravel()).reshape(values.shape)
    return mixed


def _record_keys(problem: Problem) -> Array:
    keys: Array = _mixed(row_hashes(problem.X)) + _mixed(problem.y + 0.0)
    return keys


def _are_real_copies(X: Any, keys: Array, rows: Indices) -> bool:
    """Whether some of `rows` are copies, and the values too fine for that to be chance."""
    n_distinct = len(pd.unique(keys[rows]))
    if n_distinct == len(rows) or n_distinct * _MAX_MEAN_COPIES < len(rows):
        return False
    counts = np.unique(row_hashes(X, shuffle=np.random.default_rng(0)), return_counts=True)[1]
    match_chance = (counts * (counts - 1.0)).sum() / (len(keys) * (len(keys) - 1))
    return bool(match_chance * n_distinct / 2 <= _MAX_CHANCE_SHARE)
