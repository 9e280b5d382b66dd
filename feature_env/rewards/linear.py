"""The "linear" reward: logistic regression, or ridge regression, with an L2 penalty of 1.

One solver serves both: conjugate gradients with a Newton step along each direction,
preconditioned by the inputs' Gram matrix so that correlated inputs cost no extra steps.
"""

import numpy as np

from ..arrays import Block, Floats, Indices, Mask
from ..compiling import aligned_zeros, kernel, part
from .blocks import ROW_MULTIPLE, BlockReward, Layout
from .lanes import LANES, exp, load, splat, store, total

MAX_STEPS = 30
TOLERANCE = 3e-5  # stop when a step gains less than this loss for each row
MAX_GRAM = 200  # with more inputs, the Gram matrix costs more than it saves
MAX_SHARED = 700  # inputs in a block, up to which its subsets share the entries of that matrix


class LinearReward(BlockReward):
    """Fast and steady, but blind to features that matter only together."""

    name = "linear"
    max_rows = 4_000
    affordable = 10_000

    def block(self, inputs: Indices, layout: Layout) -> Block:
        """The inputs, and a last line of ones for the intercept."""
        block = super().block(np.append(inputs, 0), layout)
        block[-1] = 1
        return block

    def errors(self, block: Block, masks: Mask, layout: Layout) -> Floats:
        errors, is_logistic = np.empty(len(masks)), self.problem.n_classes > 0
        _fit_each(
            block, masks, layout.targets, layout.weights, layout.test_start, is_logistic, errors
        )
        return errors

    def work(self, n_inputs: int, layout: Layout) -> float:
        return 50.0 * n_inputs * layout.targets.size


@kernel
def _fit_each(
    block: Block,
    masks: Mask,
    targets: Block,
    weights: Block,
    test_start: int,
    is_logistic: bool,
    errors: Floats,
) -> None:
    lines = np.empty(len(block), np.intp)
    shared = len(block) if len(block) <= MAX_SHARED else 0
    gram = np.zeros((shared, shared), np.float32)
    for m in range(len(masks)):
        count = 0
        for line in range(len(block)):
            if line == len(block) - 1 or masks[m, line]:
                lines[count] = line
                count += 1
        errors[m] = _fit(block, lines[:count], gram, targets, weights, test_start, is_logistic)


@part
def _fit(
    block: Block,
    lines: Indices,
    gram: Block,
    targets: Block,
    weights: Block,
    n_train: int,
    is_logistic: bool,
) -> float:
    """Fit on the first `n_train` rows of some lines of `block`; return the error on the rest."""
    n_outputs, n_rows = targets.shape
    size = n_outputs * len(lines)
    coefficients, direction = np.zeros(size), np.zeros(size)
    gradient, scaled, last_scaled = np.zeros(size), np.zeros(size), np.zeros(size)
    sheets = aligned_zeros(4 * targets.size).reshape((4, n_outputs, n_rows))
    logits, change, predictions, misses = sheets[0], sheets[1], sheets[2], sheets[3]
    curvature = 0.05 if is_logistic else 1.0
    factor = _gram_factor(block, lines, gram, weights, n_train, curvature, misses)

    _move(logits, change, 0.0, targets, weights, is_logistic, predictions, misses)
    last_fit = 1.0
    for _ in range(MAX_STEPS):
        for i in range(size):
            output, line = divmod(i, len(lines))
            gradient[i] = _dot(block, lines[line], misses, output, n_train)
            gradient[i] += coefficients[i] * (line < len(lines) - 1)  # a free intercept
            last_scaled[i], scaled[i] = scaled[i], gradient[i]
        for output in range(n_outputs):
            _solve(factor, scaled[output * len(lines) :])
        fit = overlap = slope = bend = 0.0
        for i in range(size):
            fit += gradient[i] * scaled[i]
            overlap += gradient[i] * last_scaled[i]
        carry, last_fit = max(0.0, (fit - overlap) / last_fit), fit  # Polak and Ribière
        for i in range(size):
            direction[i] = carry * direction[i] - scaled[i]
            slope += gradient[i] * direction[i]
            bend += direction[i] ** 2 * (i % len(lines) < len(lines) - 1)
        if not fit > 1e-12:
            break
        _combine(block, lines, direction, change)
        bend += _curvature(change, predictions, weights, n_train, is_logistic)
        step = -slope / (bend + 1e-12)
        move = step
        for _ in range(8):  # where the loss bends more sharply ahead, a Newton step overshoots
            _move(logits, change, move, targets, weights, is_logistic, predictions, misses)
            slope_there = 0.0
            for i in range(size):
                coefficients[i] += move * direction[i]
            for output in range(n_outputs):
                slope_there += _dot(change, output, misses, output, n_train)
            if slope_there < -0.5 * slope:
                break
            step /= 2
            move = -step
        if -slope * step < 2 * TOLERANCE * n_train:
            break

    error = splat(0)
    for output in range(n_outputs):
        for row in range(n_train, n_rows, LANES):
            at = output * n_rows + row
            error += load(misses, at) * (load(predictions, at) - load(targets, at))
    return float(total(error))


@part
def _move(
    logits: Block,
    change: Block,
    step: float,
    targets: Block,
    weights: Block,
    is_logistic: bool,
    predictions: Block,
    misses: Block,
) -> None:
    """Add `step` × `change` to the logits, and renew the predictions and their weighted misses."""
    n_outputs, n_rows = targets.shape
    for row in range(0, n_rows, LANES):
        odds = splat(n_outputs == 1)  # with one output, the other class has odds of 1
        for at in range(row, targets.size, n_rows):
            logit = load(logits, at) + load(change, at) * step
            store(logits, at, logit)
            store(predictions, at, exp(logit) if is_logistic else logit)
            odds += load(predictions, at)
        scale = 1 / odds if is_logistic else splat(1)
        for at in range(row, targets.size, n_rows):
            prediction = load(predictions, at) * scale
            store(predictions, at, prediction)
            store(misses, at, (prediction - load(targets, at)) * load(weights, row))


@part
def _curvature(
    change: Block, predictions: Block, weights: Block, n_train: int, is_logistic: bool
) -> float:
    """The second derivative of the training loss as the logits move along `change`."""
    curvature = splat(0)
    for row in range(0, n_train, LANES):
        mean = square = splat(0)
        for at in range(row, change.size, change.shape[1]):
            part = load(change, at) * (load(predictions, at) if is_logistic else splat(1))
            mean += part * is_logistic
            square += part * load(change, at)
        curvature += (square - mean * mean) * load(weights, row)
    return max(0.0, float(total(curvature)))


@part
def _combine(block: Block, lines: Indices, coefficients: Floats, sums: Block) -> None:
    """sums[output] = Σ coefficients[output, i] × block[lines[i]]."""
    n_outputs, n_rows = sums.shape
    for row in range(0, n_rows, ROW_MULTIPLE):
        for output in range(n_outputs):
            a = b = c = d = splat(0)
            for i in range(len(lines)):
                at, times = lines[i] * n_rows + row, splat(coefficients[output * len(lines) + i])
                a += load(block, at) * times
                b += load(block, at + LANES) * times
                c += load(block, at + 2 * LANES) * times
                d += load(block, at + 3 * LANES) * times
            at = output * n_rows + row
            store(sums, at, a)
            store(sums, at + LANES, b)
            store(sums, at + 2 * LANES, c)
            store(sums, at + 3 * LANES, d)


@part
def _dot(left: Block, left_line: int, right: Block, right_line: int, n_rows: int) -> float:
    a = b = c = d = splat(0)
    for row in range(0, n_rows, ROW_MULTIPLE):
        i, j = left_line * left.shape[1] + row, right_line * right.shape[1] + row
        a += load(left, i) * load(right, j)
        b += load(left, i + LANES) * load(right, j + LANES)
        c += load(left, i + 2 * LANES) * load(right, j + 2 * LANES)
        d += load(left, i + 3 * LANES) * load(right, j + 3 * LANES)
    return float(total(a + b + c + d))


@part
def _gram_factor(
    block: Block,
    lines: Indices,
    gram: Block,
    weights: Block,
    n_train: int,
    curvature: float,
    scratch: Block,
) -> Floats:
    """The Cholesky factor of `curvature` × the weighted Gram matrix + 1; empty if too large.

    `gram`, unless it is empty, remembers entries for the block's other subsets. 0 is unknown.
    """
    size = len(lines) if len(lines) <= MAX_GRAM else 0
    factor = np.zeros((size, size))
    for i in range(size):
        for row in range(0, n_train, LANES):
            store(scratch, row, load(block, lines[i] * block.shape[1] + row) * load(weights, row))
        for j in range(i + 1):
            product = gram[lines[i], lines[j]] if len(gram) else 0.0
            if product == 0:
                product = _dot(block, lines[j], scratch, 0, n_train)
                if len(gram):
                    gram[lines[i], lines[j]] = product
            entry = curvature * product + (i == j)
            for k in range(j):
                entry -= factor[i, k] * factor[j, k]
            factor[i, j] = np.sqrt(max(entry, 1.0)) if i == j else entry / factor[j, j]
    return factor


@part
def _solve(factor: Floats, vector: Floats) -> None:
    """Divide the start of `vector` by factor × factorᵀ, in place."""
    for i in range(len(factor)):
        rest = vector[i]
        for k in range(i):
            rest -= factor[i, k] * vector[k]
        vector[i] = rest / factor[i, i]
    for i in range(len(factor) - 1, -1, -1):
        vector[i] = solved = vector[i] / factor[i, i]
        for k in range(i):
            vector[k] -= factor[i, k] * solved
