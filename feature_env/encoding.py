"""A table of any column types as the numeric inputs that the built-in models take."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from .arrays import Array, Block, Indices, Mask
from .compiling import CACHE_LINE, aligned_zeros, kernel, part
from .numeric_columns import numeric_columns
from .threads import spread

NUMBER, IS_MISSING = -1, -2  # what an input reads from its column, if not a category's level
_CELLS_WORTH_A_THREAD = 100_000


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
            self._columns, n_levels, has_gaps = numeric_columns(X)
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

    def block(self, inputs: Indices, rows: Indices, n_threads: int = 1) -> Block:
        """The inputs on some rows, in arbitrary units, with NaN for gaps."""
        return self.standardised(inputs, rows, 0, n_threads)

    def standardised(
        self, inputs: Indices, rows: Indices, n_train: int, n_threads: int = 1
    ) -> Block:
        """Like `block`, but centred and scaled as learned from the first `n_train` of `rows`.

        Gaps become 0, the mean. Indicators are centred only, so that rare levels stay small.
        The block starts on a cache line.
        """
        block = aligned_zeros(len(inputs) * len(rows)).reshape(len(inputs), len(rows))
        x, unsigned_rows = self._columns, rows.astype(np.uint32)
        fill: Callable[..., None] = partial(_fill_from_dense, x)
        if self.is_sparse:
            fill = partial(_fill_from_sparse, x.indptr, x.indices, x.data, x.shape[1])

        def fill_share(nth: int, n_shares: int) -> None:
            share = slice(nth * len(inputs) // n_shares, (nth + 1) * len(inputs) // n_shares)
            sources, levels = self._source[inputs[share]], self.level[inputs[share]]
            fill(sources, levels, unsigned_rows, n_train, block[share])

        spread(fill_share, max(1, min(n_threads, block.size // _CELLS_WORTH_A_THREAD)))
        return block


@kernel
def _fill_from_dense(
    columns: Array, sources: Indices, levels: Indices, rows: Array, n_train: int, block: Block
) -> None:
    for i in range(len(sources)):
        column, line = columns[sources[i]], block[i]
        # Small integers are shifted here as floats were when stored, so both give the same inputs.
        origin = np.float32(column[0] if column.itemsize < 4 else 0)
        if len(column) < CACHE_LINE * len(rows):
            line[0] = column[::CACHE_LINE].sum()  # only to bring it into the cache, in order
        for r in range(len(rows)):
            line[r] = column[rows[r]] - origin
        _encode(line, levels[i], n_train)


@kernel
def _fill_from_sparse(
    starts: Array,
    places: Array,
    values: Block,
    height: int,
    sources: Indices,
    levels: Indices,
    rows: Array,
    n_train: int,
    block: Block,
) -> None:
    column = np.zeros(height, np.float32)  # holds one column at a time
    for i in range(len(sources)):
        line, entries = block[i], range(starts[sources[i]], starts[sources[i] + 1])
        for entry in entries:
            column[places[entry]] += np.nan if np.isinf(values[entry]) else values[entry]
        for r in range(len(rows)):
            line[r] = column[rows[r]]
        for entry in entries:
            column[places[entry]] = 0
        _encode(line, levels[i], n_train)


@part
def _encode(line: Block, level: int, n_train: int) -> None:
    """Turn a column's values into one of its inputs, and standardise that if `n_train` > 0."""
    if level != NUMBER:
        for r in range(len(line)):
            line[r] = np.isnan(line[r]) if level == IS_MISSING else line[r] == level
    if not n_train:
        return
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
    deviation = np.sqrt(squares / max(count, 1))
    # An input that is constant on the training rows says nothing about the others.
    varies = deviation > 1e-7 * abs(mean) + 1e-30
    scale = np.float32((1 / deviation if level == NUMBER else 1) if varies else 0)
    for r in range(len(line)):
        line[r] *= scale
