"""Boosting: each round adds a tree for each output, grown on what is still wrong."""

import math

import numpy as np

from ...arrays import Array, Block, Floats, Indices, Mask
from ...compiling import kernel, part
from ..blocks import BlockReward, Layout
from .bins import binned
from .growing import CURVATURE, GRADIENT, LEAVES, grow, room_for_histograms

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

    def errors(self, block: Array, masks: Mask, layout: Layout) -> Floats:
        fits = (_boost(block[mask], layout, self.problem.n_classes > 0) for mask in masks)
        return np.array([layout.error(predictions[:, layout.test]) for predictions in fits])

    def work(self, n_inputs: int, layout: Layout) -> float:
        return 500.0 * n_inputs * layout.targets.size


def _boost(bins: Array, layout: Layout, is_logistic: bool) -> Floats:
    """Fit on the training rows, and return the predictions for all, float [output, row]."""
    start = layout.prior
    if is_logistic:
        other = 1 - start if len(start) == 1 else 1
        start = np.log(np.maximum(start, 1e-12) / np.maximum(other, 1e-12))
    logits, predictions = np.repeat([start, layout.prior], bins.shape[1]).reshape(2, len(start), -1)
    smallest_leaf = min(max(layout.n_train // 20, 1), 20)
    rules = layout.targets, layout.weights[layout.train], is_logistic, smallest_leaf
    histograms = room_for_histograms(len(bins))
    for _ in range(ROUNDS):
        _add_round(bins, *rules, histograms, logits, predictions)
    return np.asarray(predictions)


@kernel
def _add_round(
    bins: Array,
    targets: Block,
    weights: Block,
    is_logistic: bool,
    smallest_leaf: int,
    histograms: Floats,
    logits: Floats,
    predictions: Floats,
) -> None:
    slopes = np.empty((len(weights), 2), np.float32)  # so that their sums in float64 are exact
    leaf_of_row, steps = np.empty(bins.shape[1], np.uint8), np.empty(LEAVES)
    for output in range(len(targets)):
        for row in range(len(weights)):
            prediction = predictions[output, row]
            curvature = prediction * (1 - prediction) if is_logistic else 1.0
            slopes[row, GRADIENT] = weights[row] * (prediction - targets[output, row])
            slopes[row, CURVATURE] = weights[row] * curvature
        grow(bins, slopes, smallest_leaf, histograms, leaf_of_row, steps)
        for row in range(len(leaf_of_row)):
            logits[output, row] += LEARNING_RATE * steps[leaf_of_row[row]]
    _predict(logits, is_logistic, predictions)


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
        if is_logistic:
            for output in range(n_outputs):
                predictions[output, row] /= odds
