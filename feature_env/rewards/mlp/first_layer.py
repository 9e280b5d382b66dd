"""The network's first layer, where nearly all of the arithmetic is: dense and sparse.

Each function works on the window of `n_rows` rows from row `at`. `weights` and `gradient` are
the first layer's own, five for each input.
"""

from typing import NamedTuple

from ...arrays import Array, Block, Indices
from ...compiling import part
from ..lanes import LANES, load, prefetch, splat, store, totals
from .layers import (
    HIDDEN,
    HIDDEN_ERROR,
    SPAN,
    Five,
    add_products,
    five_lines,
    five_weights,
    five_zeros,
)

# A table of more than `CACHED` cells is fetched from memory ahead of its use: each pass fetches
# half of the next batch. In a batch of more than `WIDE` cells, it fetches `AHEAD` inputs ahead.
CACHED, WIDE, AHEAD = 1_000_000, 80_000, 8


class SparseRows(NamedTuple):
    """Scaled inputs in CSR form. `centres` is subtracted on the way, so zeros stay unstored."""

    starts: Array
    inputs: Array
    values: Block
    centres: Block


@part
def dense_forward(
    x: Block, lines: Indices, weights: Block, work: Block, at: int, n_rows: int
) -> None:
    """The hidden units' sums, 32 rows by 5 units at a time. Input k starts at `lines[k]` of `x`."""
    if len(lines) * n_rows > WIDE:
        return _wide_forward(x, lines, weights, work, at, n_rows)
    for row in range(0, n_rows, 2 * LANES):
        low = high = five_zeros()
        for k in range(len(lines)):
            low, high = _add_input(low, high, x, lines[k] + at + row, five_weights(weights, 5 * k))
            if len(x) > CACHED:
                prefetch(x, lines[k] + at + SPAN + row // 2)
        _store_five(work, HIDDEN + row, low)
        _store_five(work, HIDDEN + row + LANES, high)
    return None


@part
def _wide_forward(
    x: Block, lines: Indices, weights: Block, work: Block, at: int, n_rows: int
) -> None:
    """The same sums, a few inputs at a time, so that each input's rows are read in one go."""
    for place in range(HIDDEN, HIDDEN + 5 * SPAN, LANES):
        store(work, place, splat(0))
    for first in range(0, len(lines), AHEAD):
        for row in range(0, n_rows, 2 * LANES):
            low, high = five_lines(work, HIDDEN + row), five_lines(work, HIDDEN + row + LANES)
            for k in range(first, min(first + AHEAD, len(lines))):
                w, coming = five_weights(weights, 5 * k), lines[min(k + AHEAD, len(lines) - 1)]
                low, high = _add_input(low, high, x, lines[k] + at + row, w)
                prefetch(x, coming + at + row)
                prefetch(x, coming + at + row + LANES)
            _store_five(work, HIDDEN + row, low)
            _store_five(work, HIDDEN + row + LANES, high)


@part
def _add_input(low: Five, high: Five, x: Block, place: int, weights: Five) -> tuple[Five, Five]:
    low = add_products(low, load(x, place), weights)
    return low, add_products(high, load(x, place + LANES), weights)


@part
def _store_five(work: Block, at: int, values: Five) -> None:
    for unit in range(5):
        store(work, at + unit * SPAN, values[unit])


@part
def dense_backward(
    x: Block, lines: Indices, gradient: Block, work: Block, at: int, n_rows: int
) -> None:
    """The gradient, 3 inputs by 5 units at a time."""
    is_wide = len(lines) * n_rows > WIDE
    for k in range(0, len(lines), 3):
        one, two, three = _three(lines, k)
        coming = _three(lines, k + AHEAD * is_wide)
        by_one = by_two = by_three = five_zeros()
        for row in range(0, n_rows, LANES):
            errors = five_lines(work, HIDDEN_ERROR + row)
            by_one = add_products(by_one, load(x, one + at + row), errors)
            by_two = add_products(by_two, load(x, two + at + row), errors)
            by_three = add_products(by_three, load(x, three + at + row), errors)
            if len(x) > CACHED:
                soon = at + (row if is_wide else SPAN + (SPAN + row) // 2)
                prefetch(x, coming[0] + soon)
                prefetch(x, coming[1] + soon)
                prefetch(x, coming[2] + soon)
        store(gradient, 5 * k, totals((*by_one, *by_two, *by_three)))


@part
def _three(lines: Indices, k: int) -> tuple[int, int, int]:
    last = len(lines) - 1
    return lines[min(k, last)], lines[min(k + 1, last)], lines[min(k + 2, last)]


@part
def sparse_forward(x: SparseRows, weights: Block, work: Block, at: int, n_rows: int) -> None:
    for unit in range(5):
        shift = 0.0
        for k in range(len(x.centres)):
            shift -= x.centres[k] * weights[5 * k + unit]
        for row in range(SPAN):
            work[HIDDEN + unit * SPAN + row] = shift
    for row in range(n_rows):
        for entry in range(x.starts[at + row], x.starts[at + row + 1]):
            value, place = x.values[entry], 5 * x.inputs[entry]
            for unit in range(5):
                work[HIDDEN + unit * SPAN + row] += value * weights[place + unit]


@part
def sparse_backward(x: SparseRows, gradient: Block, work: Block, at: int, n_rows: int) -> None:
    for unit in range(5):
        error = 0.0
        for row in range(n_rows):
            error += work[HIDDEN_ERROR + unit * SPAN + row]
        for k in range(len(x.centres)):
            gradient[5 * k + unit] = -error * x.centres[k]
    for row in range(n_rows):
        for entry in range(x.starts[at + row], x.starts[at + row + 1]):
            value, place = x.values[entry], 5 * x.inputs[entry]
            for unit in range(5):
                gradient[place + unit] += value * work[HIDDEN_ERROR + unit * SPAN + row]
