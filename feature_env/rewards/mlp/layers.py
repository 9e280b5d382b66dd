"""The 5-2 network's small layers and its loss, on one window of rows.

Each lane of a vector is one row. A value that exists for each of the five hidden units is a
tuple of five vectors, so that it stays in registers.

`work` holds one line of `SPAN` rows for each quantity below. `weights`, and the gradient that
has the same layout, hold the small layers first and then five weights for each input.
"""

from typing import Any, TypeAlias

from ...arrays import Block
from ...compiling import part
from ..lanes import (
    LANES,
    Lanes,
    broadcast,
    exp,
    if_less,
    lane_numbers,
    load,
    splat,
    store,
    total,
    totals,
)

Five: TypeAlias = Any

SPAN = 224  # the whole vectors that any 200 consecutive rows touch

# Lines of `work`. The second layer's two units are called a and b.
HIDDEN, HIDDEN_ERROR = 0, 5 * SPAN
A, B, A_ERROR, B_ERROR, OUTPUT = (line * SPAN for line in range(10, 15))

# Places in `weights`. Each output has three: from a, from b, and its bias.
TO_A, TO_B, HIDDEN_BIAS, A_BIAS, B_BIAS, TO_OUTPUT = 0, 5, 10, 15, 16, 17


@part
def five_weights(weights: Block, at: int) -> Five:
    w, get = weights, broadcast
    return get(w, at), get(w, at + 1), get(w, at + 2), get(w, at + 3), get(w, at + 4)


@part
def five_lines(work: Block, at: int) -> Five:
    a, b, c = load(work, at), load(work, at + SPAN), load(work, at + 2 * SPAN)
    return a, b, c, load(work, at + 3 * SPAN), load(work, at + 4 * SPAN)


@part
def five_zeros() -> Five:
    zero = splat(0)
    return zero, zero, zero, zero, zero


@part
def add_products(sums: Five, x: Lanes, ys: Five) -> Five:
    a, b, c, d, e = sums
    return a + x * ys[0], b + x * ys[1], c + x * ys[2], d + x * ys[3], e + x * ys[4]


@part
def forward(weights: Block, work: Block, n_rows: int, n_outputs: int) -> None:
    """From the hidden units' sums to the outputs, before the logistic or softmax function."""
    for row in range(0, n_rows, LANES):
        a, b = broadcast(weights, A_BIAS), broadcast(weights, B_BIAS)
        for unit in range(5):
            hidden = load(work, HIDDEN + unit * SPAN + row) + broadcast(weights, HIDDEN_BIAS + unit)
            hidden = if_less(0, hidden, hidden, 0)
            store(work, HIDDEN + unit * SPAN + row, hidden)
            a += hidden * broadcast(weights, TO_A + unit)
            b += hidden * broadcast(weights, TO_B + unit)
        store(work, A + row, if_less(0, a, a, 0))
        store(work, B + row, if_less(0, b, b, 0))
    for output in range(n_outputs):
        from_a, from_b, bias, _, _ = five_weights(weights, TO_OUTPUT + 3 * output)
        for row in range(0, n_rows, LANES):
            value = bias + from_a * load(work, A + row) + from_b * load(work, B + row)
            store(work, OUTPUT + output * SPAN + row, value)


@part
def output_errors(
    work: Block, y: Block, row_weights: Block, at: int, skip: int, n_rows: int, n_classes: int
) -> float:
    """Turn each output into (prediction - truth) × row weight, and return the weights' sum.

    The window starts at row `at` of the table. Its first `skip` rows are not in the batch.
    """
    if n_classes > 2:
        _exponentiate(work, n_rows, n_classes)
    weight_sum = splat(0)
    for row in range(0, n_rows, LANES):
        place, truth = lane_numbers() + row, load(y, at + row)
        weight = if_less(place, skip, 0, if_less(place, n_rows, load(row_weights, at + row), 0))
        weight_sum += weight
        if n_classes > 2:
            share = weight / load(work, A_ERROR + row)
            for label in range(n_classes):
                error = load(work, OUTPUT + label * SPAN + row) * share
                error -= if_less((truth - label) * (truth - label), 0.5, weight, 0)
                store(work, OUTPUT + label * SPAN + row, error)
        else:
            prediction = load(work, OUTPUT + row)
            if n_classes == 2:
                prediction = 1 / (1 + exp(0 - prediction))
            store(work, OUTPUT + row, (prediction - truth) * weight)
    return total(weight_sum)  # type: ignore[no-any-return]


@part
def _exponentiate(work: Block, n_rows: int, n_classes: int) -> None:
    """Softmax's numerators, in place. Its denominator borrows the line `A_ERROR`."""
    for row in range(0, n_rows, LANES):
        top, denominator = load(work, OUTPUT + row), splat(0)
        for label in range(1, n_classes):
            value = load(work, OUTPUT + label * SPAN + row)
            top = if_less(top, value, value, top)
        for label in range(n_classes):
            value = exp(load(work, OUTPUT + label * SPAN + row) - top)
            store(work, OUTPUT + label * SPAN + row, value)
            denominator += value
        store(work, A_ERROR + row, denominator)


@part
def backward(weights: Block, gradient: Block, work: Block, n_rows: int, n_outputs: int) -> None:
    """From the outputs' errors to the small layers' gradient and the hidden units' errors."""
    for row in range(0, n_rows, LANES):
        store(work, A_ERROR + row, splat(0))
        store(work, B_ERROR + row, splat(0))
    for output in range(n_outputs):
        from_a, from_b, _, _, _ = five_weights(weights, TO_OUTPUT + 3 * output)
        by_a = by_b = by_bias = splat(0)
        for row in range(0, n_rows, LANES):
            error = load(work, OUTPUT + output * SPAN + row)
            by_a += error * load(work, A + row)
            by_b += error * load(work, B + row)
            by_bias += error
            store(work, A_ERROR + row, load(work, A_ERROR + row) + error * from_a)
            store(work, B_ERROR + row, load(work, B_ERROR + row) + error * from_b)
        store(gradient, TO_OUTPUT + 3 * output, totals((by_a, by_b, by_bias)))

    to_a = to_b = hidden_bias = five_zeros()
    a_bias = b_bias = splat(0)
    for row in range(0, n_rows, LANES):
        a = if_less(0, load(work, A + row), load(work, A_ERROR + row), 0)
        b = if_less(0, load(work, B + row), load(work, B_ERROR + row), 0)
        for unit in range(5):
            error = a * broadcast(weights, TO_A + unit) + b * broadcast(weights, TO_B + unit)
            error = if_less(0, load(work, HIDDEN + unit * SPAN + row), error, 0)
            store(work, HIDDEN_ERROR + unit * SPAN + row, error)
        hidden = five_lines(work, HIDDEN + row)
        to_a, to_b = add_products(to_a, a, hidden), add_products(to_b, b, hidden)
        hidden_bias = add_products(hidden_bias, splat(1), five_lines(work, HIDDEN_ERROR + row))
        a_bias, b_bias = a_bias + a, b_bias + b
    store(gradient, TO_A, totals((*to_a, *to_b, *hidden_bias, a_bias)))
    gradient[B_BIAS] = total(b_bias)


@part
def merit(work: Block, y: Block, row_weights: Block, at: int, n_rows: int, n_classes: int) -> float:
    """The weight of the rows that are predicted right, or minus their weighted squared error."""
    sums = splat(0)
    for row in range(0, n_rows, LANES):
        top, prediction = load(work, OUTPUT + row), splat(0)
        if n_classes > 2:
            for label in range(1, n_classes):
                value = load(work, OUTPUT + label * SPAN + row)
                prediction = if_less(top, value, label, prediction)
                top = if_less(top, value, value, top)
        else:
            prediction = if_less(0, top, 1, 0) if n_classes else top
        miss = prediction - load(y, at + row)
        miss *= miss
        # The cap keeps the score finite when a test row lies absurdly far from the others.
        gain = if_less(miss, 0.5, 1, 0) if n_classes else 0 - if_less(miss, 1e30, miss, 1e30)
        sums += gain * load(row_weights, at + row)
    return total(sums)  # type: ignore[no-any-return]
