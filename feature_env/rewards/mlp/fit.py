"""Training and scoring the 5-2 network: scikit-learn's Adam, L2 penalty and Glorot start."""

import math
from typing import NamedTuple

import numpy as np

from ...arrays import Block, Floats, Indices, Mask
from ...compiling import aligned_zeros, kernel, part
from ..lanes import LANES, load, padded, splat, sqrt, store
from .first_layer import (
    SparseRows,
    dense_backward,
    dense_forward,
    sparse_backward,
    sparse_forward,
)
from .layers import (
    A_BIAS,
    HIDDEN_BIAS,
    OUTPUT,
    SPAN,
    TO_OUTPUT,
    backward,
    forward,
    merit,
    output_errors,
)

EPOCHS, BATCH, LEARNING_RATE, L2 = 10, 200, 0.01, 1e-4
BETA_1, BETA_2, EPSILON = 0.9, 0.999, 1e-8


class Targets(NamedTuple):
    """A split's targets and row weights: the training rows as a ring, then the test rows.

    The ring repeats its first rows after `n_train`, so that a batch may start anywhere.
    The rows that pad the test rows to whole vectors have weight 0. A network scores
    `base + merit / scale`, and the commonest class, or the mean, scores `no_features`.
    """

    y: Block
    weights: Block
    n_train: int
    first_test: int
    n_test: int
    n_classes: int
    base: float
    scale: float
    no_features: float


@kernel
def fit_and_score(
    dense: Block | None,
    sparse: SparseRows | None,
    names: Indices,
    targets: Targets,
    masks: Mask,
    seeds: Indices,
    epochs: int,
    scores: Floats,
) -> Block:
    """Train a network for each mask and seed, and put its score on the test rows in `scores`.

    The inputs are either `dense`, flat [input, row], or `sparse`, with one mask of all of them.
    `names` are their numbers in the encoding. Returns the last network's weights.
    """
    y, row_weights, n_train, first_test, n_test, n_classes, base, scale, no_features = targets
    n_outputs = n_classes if n_classes > 2 else 1
    first_layer = padded(TO_OUTPUT + 3 * n_outputs, LANES)
    work = aligned_zeros(OUTPUT + n_outputs * SPAN)
    chosen = np.empty(len(names), np.intp)
    weights = work
    for subset in range(len(masks)):
        n_inputs, seed = 0, seeds[subset]
        for k in range(len(names)):
            chosen[n_inputs] = k
            n_inputs += masks[subset, k]
        if not n_inputs:
            scores[subset] = no_features
            continue
        lines = chosen[:n_inputs]
        size = first_layer + padded(5 * n_inputs, LANES)
        weights, gradient = aligned_zeros(size + LANES), aligned_zeros(size + 2 * LANES)
        adam = aligned_zeros(3 * size)  # the two moments, and each weight's L2 penalty
        _glorot(weights, adam[2 * size :], first_layer, names, lines, n_outputs, seed)
        for k in range(n_inputs):
            lines[k] *= len(y)
        first_weights, first_gradient = weights[first_layer:], gradient[first_layer:]

        decay_1 = decay_2 = 1.0
        for epoch in range(epochs):
            cut = first_row(n_train, seed, epoch)
            for seen in range(0, n_train, BATCH):
                start = (cut + seen) % n_train
                skip = start % LANES  # the window begins at a whole vector
                at, n_rows = start - skip, skip + min(BATCH, n_train - seen)
                if dense is not None:
                    dense_forward(dense, lines, first_weights, work, at, n_rows)
                if sparse is not None:
                    sparse_forward(sparse, first_weights, work, at, n_rows)
                forward(weights, work, n_rows, n_outputs)
                batch_weight = output_errors(work, y, row_weights, at, skip, n_rows, n_classes)
                if batch_weight < 1e-20:
                    continue
                backward(weights, gradient, work, n_rows, n_outputs)
                if dense is not None:
                    dense_backward(dense, lines, first_gradient, work, at, n_rows)
                if sparse is not None:
                    sparse_backward(sparse, first_gradient, work, at, n_rows)
                decay_1, decay_2 = decay_1 * BETA_1 + 1e-30, decay_2 * BETA_2 + 1e-30
                rate = LEARNING_RATE * math.sqrt(1 - decay_2) / (1 - decay_1)
                _adam_step(weights, gradient, adam, size, 1 / batch_weight, rate)

        test_merit = 0.0
        for at in range(first_test, first_test + n_test, SPAN):
            n_rows = min(SPAN, first_test + n_test - at)
            if dense is not None:
                dense_forward(dense, lines, first_weights, work, at, n_rows)
            if sparse is not None:
                sparse_forward(sparse, first_weights, work, at, n_rows)
            forward(weights, work, n_rows, n_outputs)
            test_merit += merit(work, y, row_weights, at, n_rows, n_classes)
        scores[subset] = base + test_merit / scale
    return weights


@part
def _adam_step(
    weights: Block, gradient: Block, adam: Block, size: int, share: float, rate: float
) -> None:
    # The tiny constants keep a dead unit's moments from becoming subnormal, which is slow.
    for at in range(0, size, LANES):
        weight = load(weights, at)
        slope = (load(gradient, at) + load(adam, 2 * size + at) * weight) * splat(share)
        mean = BETA_1 * load(adam, at) + ((1 - BETA_1) * slope + 1e-20)
        square = BETA_2 * load(adam, size + at) + (1 - BETA_2) * (slope * slope + 1e-30)
        store(adam, at, mean)
        store(adam, size + at, square)
        store(weights, at, weight - rate * mean / (sqrt(square) + EPSILON))


@part
def _glorot(
    weights: Block,
    penalties: Block,
    first_layer: int,
    names: Indices,
    chosen: Indices,
    n_outputs: int,
    seed: int,
) -> None:
    """Draw each weight from U(-r, r), where r² = 6 / (its layer's inputs + outputs)."""
    first_reach = math.sqrt(6 / (len(chosen) + 5))
    for at in range(TO_OUTPUT + 3 * n_outputs):
        if at >= TO_OUTPUT:
            reach, is_bias = math.sqrt(6 / (2 + n_outputs)), (at - TO_OUTPUT) % 3 == 2
        else:
            reach = first_reach if HIDDEN_BIAS <= at < A_BIAS else math.sqrt(6 / (5 + 2))
            is_bias = at >= HIDDEN_BIAS
        weights[at] = reach * (2 * _uniform(seed, 3 * at) - 1)
        penalties[at] = 0.0 if is_bias else L2
    for k in range(len(chosen)):
        for unit in range(5):
            luck = _uniform(seed, 3 * (5 * names[chosen[k]] + unit) + 1)
            weights[first_layer + 5 * k + unit] = first_reach * (2 * luck - 1)
            penalties[first_layer + 5 * k + unit] = L2


@part
def first_row(n_train: int, seed: int, epoch: int) -> int:
    """Where an epoch starts on the ring of shuffled rows, which decides what each batch holds.

    As in scikit-learn it shows each row once, and its last batch may be short. Going round a
    ring, where scikit-learn shuffles again, reads memory in order.
    """
    return int(_uniform(seed, 3 * epoch + 2) * n_train) if n_train > BATCH else 0


@part
def _uniform(seed: int, key: int) -> float:
    """The number in [0, 1) that `seed` gives `key`, by the SplitMix64 hash."""
    bits = ((np.uint64(seed) << np.uint64(33)) + np.uint64(key)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53
