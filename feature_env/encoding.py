"""A table of any column types as the numeric inputs that the built-in models take."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from .arrays import Array, Block, Indices, Mask
from .compiling import aligned_zeros, kernel

MAX_LEVELS = 64  # of a category; the rarer ones share the all-zero code
NUMBER, IS_MISSING = -1, -2  # what an input reads from its column, if not a category's level
_CHUNK_CELLS = 1 << 20


class Encoding:
    """Gives blocks of inputs, float32 [input, row], without ever building the whole matrix.

    A number or a date is one input, plus an indicator if it has gaps (infinity is a gap).
    A category is one indicator for each level, and "missing" is a level.

    Attributes:
        width: the number of inputs.
        feature_of_input: int [width].
        level: int [width]: a category's level, `NUMBER` or `IS_MISSING`.
    """

    def __init__(self, X: Any, feature_of_column: Indices) -> None:
        self.is_sparse = bool(sparse.issparse(X))
        if self.is_sparse:
            self._columns = sparse.csr_array(X.T, dtype=np.float32)
            n_levels = np.zeros(X.shape[1], np.intp)
            has_gaps = ~np.isfinite(self._columns @ np.zeros(X.shape[0], np.float32))
        else:
            self._columns, n_levels, has_gaps = _dense_columns(X)
        n_inputs = np.where(n_levels > 0, n_levels, 1 + has_gaps)
        self._source = np.repeat(np.arange(X.shape[1]), n_inputs)
        self.width = len(self._source)
        nth = np.arange(self.width) - (np.cumsum(n_inputs) - n_inputs)[self._source]
        self.level = np.where(n_levels[self._source] > 0, nth, NUMBER - nth)
        self.feature_of_input = feature_of_column[self._source]

    def inputs(self, masks: Mask) -> Mask:
        """Turn masks over features, [..., N], into masks over inputs, [..., width]."""
        chosen: Mask = masks.take(self.feature_of_input, axis=-1)
        return chosen

    def block(self, inputs: Indices, rows: Indices) -> Block:
        """The inputs on some rows, in arbitrary units, with NaN for gaps."""
        columns, sources = self._columns, self._source[inputs]
        if self.is_sparse:
            columns = columns[sources][:, rows].toarray()
            columns[np.isinf(columns)] = np.nan
            sources, rows = np.arange(len(sources)), np.arange(len(rows))
        block = aligned_zeros(len(inputs) * len(rows)).reshape(len(inputs), len(rows))
        _gather(columns, sources, self.level[inputs], rows.astype(np.uint32), block)
        return block

    def standardised(self, inputs: Indices, rows: Indices, n_train: int) -> Block:
        """Like `block`, but centred and scaled as learned from the first `n_train` of `rows`.

        Gaps become 0, the mean. Indicators are centred only, so that rare levels stay small.
        """
        block = self.block(inputs, rows)
        _standardise(block, self.level[inputs], n_train)
        return block


def _dense_columns(X: Any) -> tuple[Block, Indices, Mask]:
    """Return float32 [column, row], each column's number of levels, and which have gaps."""
    frame = pd.DataFrame(X, copy=False).infer_objects()
    n_rows, n_columns = frame.shape
    columns = np.empty((n_columns, n_rows), np.float32)
    n_levels, has_gaps = np.zeros(n_columns, np.intp), np.zeros(n_columns, bool)
    kinds = np.array([dtype.kind for dtype in frame.dtypes])
    if (kinds == "c").any():
        raise ValueError("Complex data not supported.")

    def store(positions: Any, numbers: Array) -> None:
        columns[positions] = _near_zero(numbers)
        has_gaps[positions] = np.isnan(columns[positions]).any(axis=1)

    is_number = np.isin(kinds, list("biuf"))
    numeric = np.flatnonzero(is_number)
    step = max(1, _CHUNK_CELLS // n_rows)
    for start in range(0, len(numeric), step):
        chunk = numeric[start : start + step]
        store(chunk, frame.iloc[:, chunk].to_numpy(float, copy=True, na_value=np.nan).T)
    for position in np.flatnonzero(~is_number).tolist():
        column = frame.iloc[:, position]
        if (numbers := _as_numbers(column)) is not None:
            store([position], numbers[None])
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
    numbers: Array = column.to_numpy(float, copy=True, na_value=np.nan)
    return numbers


def _near_zero(numbers: Array) -> Array:
    """Shift and shrink each line of `numbers` in place, so that float32 keeps its detail.

    Standardising later undoes both, so this tells a model nothing about unseen rows.
    """
    finite = np.isfinite(numbers)
    numbers[~finite] = np.nan
    lines = np.arange(len(numbers))
    first = numbers[lines, finite.argmax(axis=1)]
    last = numbers[lines, -1 - finite[:, ::-1].argmax(axis=1)]
    is_wild = np.abs(first) / 1e5 > 1 + np.abs(last)  # shifting by an outlier would lose the rest
    numbers -= np.where(is_wild, last, first)[:, None]
    reach = np.fmax.reduce(np.abs(numbers), axis=1, initial=0.0)
    numbers /= np.ldexp(0.5, np.frexp(reach)[1])[:, None]  # a power of two: no rounding
    return numbers


def _level_codes(column: pd.Series) -> tuple[Indices, int]:
    """Number the levels from the commonest down, and count those that get an indicator."""
    if column.dtype == object:  # its cells may be lists, which cannot be hashed
        column = column.astype(str).mask(column.isna())
    codes = pd.factorize(column, use_na_sentinel=False)[0]
    counts = np.bincount(codes)
    rank = np.argsort(np.argsort(-counts, kind="stable"))
    return rank[codes], int(np.clip((counts > 1).sum(), 1, MAX_LEVELS))


@kernel
def _gather(columns: Block, sources: Indices, levels: Indices, rows: Array, block: Block) -> None:
    for i in range(len(sources)):
        column, line, level = columns[sources[i]], block[i], levels[i]
        for r in range(len(rows)):
            line[r] = column[rows[r]]
        if level != NUMBER:
            for r in range(len(rows)):
                line[r] = np.isnan(line[r]) if level == IS_MISSING else line[r] == level


@kernel
def _standardise(block: Block, levels: Indices, n_train: int) -> None:
    for i in range(len(block)):
        line = block[i]
        count, total, squares = 0, 0.0, 0.0
        for r in range(n_train):
            present = not np.isnan(line[r])
            count += present
            total += line[r] if present else 0.0
        mean = np.float32(total / max(count, 1))
        for r in range(len(line)):
            line[r] = np.float32(0) if np.isnan(line[r]) else line[r] - mean
        for r in range(n_train):
            squares += np.float64(line[r]) * line[r]
        spread = np.sqrt(squares / max(count, 1))
        # An input that is constant on the training rows says nothing about the others.
        varies = spread > 1e-7 * abs(mean) + 1e-30
        scale = np.float32((1 / spread if levels[i] == NUMBER else 1) if varies else 0)
        for r in range(len(line)):
            line[r] *= scale
