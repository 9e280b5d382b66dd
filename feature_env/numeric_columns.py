"""A dense table of any column types as lines of numbers, one for each column."""

import numpy as np
import pandas as pd

from .arrays import Array, Indices, Mask

MAX_LEVELS = 64  # of a category; the rarer ones share the all-zero code
_CHUNK_CELLS = 1 << 20


def numeric_columns(X: pd.DataFrame | Array) -> tuple[Array, Indices, Mask]:
    """Return the numbers [column, row], each column's number of levels, and which have gaps.

    The numbers are float32, unless the whole table is held in smaller integers.
    """
    frame = pd.DataFrame(X, copy=False).infer_objects()
    n_rows, n_columns = frame.shape
    n_levels, has_gaps = np.zeros(n_columns, np.intp), np.zeros(n_columns, bool)
    which, dtypes = pd.factorize(frame.dtypes)
    if all(isinstance(dtype, np.dtype) and np.can_cast(dtype, np.int16) for dtype in dtypes):
        small = np.result_type(*([d for d in dtypes if d.kind != "b"] or [np.uint8]))
        return np.array(frame.to_numpy(small).T, order="C"), n_levels, has_gaps

    kinds = np.array([dtype.kind for dtype in dtypes])[which]
    if (kinds == "c").any():
        raise ValueError("Complex data not supported.")
    columns = np.empty((n_columns, n_rows), np.float32)
    is_number = np.isin(kinds, list("biuf"))
    numeric = np.flatnonzero(is_number)
    step = max(1, _CHUNK_CELLS // n_rows)
    for start in range(0, len(numeric), step):
        chunk = numeric[start : start + step]
        numbers = frame.iloc[:, chunk].to_numpy(float, na_value=np.nan).T
        columns[chunk], has_gaps[chunk] = _near_zero(numbers)
    for position in np.flatnonzero(~is_number).tolist():
        column = frame.iloc[:, position]
        if (numbers := _as_numbers(column)) is not None:
            columns[[position]], has_gaps[[position]] = _near_zero(numbers[None])
        else:
            columns[position], n_levels[position] = _level_codes(column)
    return columns, n_levels, has_gaps


def _as_numbers(column: pd.Series) -> Array | None:
    """Dates, durations and numbers stored as objects as floats; None for a category."""
    content = pd.api.types.infer_dtype(column)
    if content in ("date", "datetime", "datetime64"):
        dates = pd.to_datetime(column, utc=True)
        column = (dates - dates.min()).dt.total_seconds()
    elif content in ("timedelta", "timedelta64"):
        column = pd.to_timedelta(column).dt.total_seconds()
    elif content not in ("integer", "floating", "mixed-integer-float", "decimal"):
        return None
    numbers: Array = column.to_numpy(float, na_value=np.nan)
    return numbers


def _near_zero(numbers: Array) -> tuple[Array, Mask]:
    """Shift and shrink each line, so that float32 keeps its detail; and say which have gaps.

    Standardising later undoes both, so this tells a model nothing about unseen rows.
    """
    numbers = np.array(numbers, order="C")
    finite = np.isfinite(numbers)
    numbers[~finite] = np.nan
    lines = np.arange(len(numbers))
    first = numbers[lines, finite.argmax(axis=1)]
    last = numbers[lines, -1 - finite[:, ::-1].argmax(axis=1)]
    is_wild = np.abs(first) / 1e5 > 1 + np.abs(last)  # shifting by an outlier would lose the rest
    numbers -= np.where(is_wild, last, first)[:, None]
    reach = np.fmax.reduce(np.abs(numbers), axis=1, initial=0.0)
    numbers /= np.ldexp(0.5, np.frexp(reach)[1])[:, None]  # a power of two: no rounding
    return numbers, np.logical_not(finite.all(axis=1))


def _level_codes(column: pd.Series) -> tuple[Indices, int]:
    """Number the levels from the commonest down, and count those that get an indicator."""
    if column.dtype == object:  # its cells may be lists, which cannot be hashed
        column = column.astype(str).mask(column.isna())
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    counts = np.bincount(codes)
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    return rank[codes], int(np.clip((counts > 1).sum(), 1, MAX_LEVELS))
