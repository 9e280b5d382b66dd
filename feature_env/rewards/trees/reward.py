"""Boosting: each round adds a tree for each output, grown on what is still wrong."""

import math

import numpy as np

from ...arrays import Array, Block, Floats, Indices, Mask
from ...compiling import kernel, part
from ..blocks import BlockReward, Layout
from .bins import binned
from .growing import LEAVES, grow

ROUNDS, LEARNING_RATE = 12, 0.35


class TreesReward(BlockReward):
    """Takes skewed inputs, thresholds and gaps in its stride."""

    name = "trees"
    max_rows = 3_000

    @property
    def affordable(self) -> int:  # type: ignore[override]
        return max(60, 200 // max(1, self.problem.n_classes - 1))  # a tree for each class

    def block(self, inputs: Indices, layout: Layout) -> Array:
        """The inputs binned by training quantiles, once for all the episode's subsets."""
        values = self.problem.encoding.block(inputs, layout.rows, self.n_threads)
        return binned(values, layout.n_train)

    def errors(self, block: Array, masks: Mask, layout: Layout, seed: int) -> Floats:
        start, is_logistic = layout.prior, self.problem.n_classes > 0
        if is_logistic:
            other = 1 - start if len(start) == 1 else 1
            start = np.log(np.maximum(start, 1e-12) / np.maximum(other, 1e-12))
        smallest_leaf = min(max(layout.n_train // 20, 1), 20)
        rules = layout.targets, layout.weights[layout.train], start, is_logistic, smallest_leaf
        return np.array([layout.error(_boost(block[m], *rules)[:, layout.test]) for m in masks])

    def work(self, n_inputs: int, layout: Layout) -> float:
        return 500.0 * n_inputs * layout.targets.size


@kernel
def _boost(
    bins: Array,
    targets: Block,
    weights: Block,
    start: Floats,
    is_logistic: bool,
    smallest_leaf: int,
) -> Floats:
    """Fit on the first rows, which have `weights`. Return predictions, float [output, row]."""
    n_outputs, n_rows = targets.shape
    logits, predictions = np.empty((n_outputs, n_rows)), np.empty((n_outputs, n_rows))
    slopes = np.empty((len(weights), 2), np.float32)  # so that their sums in float64 are exact
    leaf_of_row, steps = np.empty(n_rows, np.uint8), np.empty(LEAVES)
    for output in range(n_outputs):
        for row in range(n_rows):
            logits[output, row] = start[output]

    for _ in range(ROUNDS):
        _predict(logits, is_logistic, predictions)
        for output in range(n_outputs):
            for row in range(len(weights)):
                prediction = predictions[output, row]
                slopes[row, 0] = weights[row] * (prediction - targets[output, row])
                slopes[row, 1] = weights[row] * (
                    prediction * (1 - prediction) if is_logistic else 1
                )
            grow(bins, slopes, smallest_leaf, leaf_of_row, steps)
            for row in range(n_rows):
                logits[output, row] += LEARNING_RATE * steps[leaf_of_row[row]]
    _predict(logits, is_logistic, predictions)
    return predictions


@part
def _predict(logits: Floats, is_logistic: bool, predictions: Floats) -> None:
    n_outputs, n_rows = logits.shape
    for row in range(n_rows):
        odds = 1.0 * (n_outputs == 1)  # with one output, the other class has odds of 1
        for output in range(n_outputs):
            logit = logits[output, row]
            predictions[output, row] = (
                math.exp(min(max(logit, -300), 300)) if is_logistic else logit
            )
            odds += predictions[output, row]
        for output in range(n_outputs * is_logistic):
            predictions[output, row] /= odds
