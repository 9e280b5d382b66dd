"""A dense part of a table, small enough for the methods that look at the data themselves."""

import numpy as np

from feature_env import Problem
from feature_env.arrays import Array, Block, Floats, Indices
from feature_env.encoding import NUMBER
from feature_env.splits import Splitter

MAX_ROWS = 5_000
ENOUGH_ROWS = 2_000
MAX_CELLS = 10_000_000


class Sample:
    """Some rows of some features, as the problem's encoded inputs.

    To stay within `max_cells` it first gives up rows, down to `ENOUGH_ROWS`, and then the last
    of `candidates`.

    Attributes:
        features: int [n], the candidates that it holds.
        inputs: float32 [input, row], with NaN for gaps.
        owner: int [input], each input's position in `features`.
        column: int [input], the column that it comes from, counted within the sample.
        level: int [input], as in `Encoding`.
        y, weights: for each row. The weights average 1.
    """

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        candidates: Indices,
        max_rows: int = MAX_ROWS,
        max_cells: int = MAX_CELLS,
    ) -> None:
        encoding = problem.encoding
        widths = np.bincount(encoding.feature_of_input)[candidates].cumsum()
        n_rows = min(max_rows, max(ENOUGH_ROWS, max_cells // widths[-1]))
        weights = np.ones(problem.n_rows) if problem.weights is None else problem.weights
        rows = np.flatnonzero(weights)
        rows = Splitter(problem).sample(rows, n_rows / len(rows), rng)
        rows = np.sort(rng.permutation(rows)[: n_rows + n_rows // 4])  # many rare classes add up
        self.features = candidates[widths <= max(max_cells // min(n_rows, len(rows)), widths[0])]
        position = np.full(problem.n_features, -1)
        position[self.features] = np.arange(len(self.features))
        inputs = np.flatnonzero(position[encoding.feature_of_input] >= 0)
        self.inputs = encoding.block(inputs, rows)
        self.owner = position[encoding.feature_of_input[inputs]]
        self.level = encoding.level[inputs]
        self.column = np.isin(self.level, (NUMBER, 0)).cumsum() - 1
        self.y, self.weights = problem.y[rows], weights[rows] / weights[rows].mean()
        self.is_regression = not problem.n_classes

    def in_unit_range(self) -> Block:
        """The inputs scaled to [0, 1], with gaps at the input's mean."""
        scaled = self.inputs - np.fmin.reduce(self.inputs, axis=1, keepdims=True)
        gaps = np.isnan(scaled)
        scaled[gaps] = 0
        scaled /= np.maximum(scaled.max(axis=1, keepdims=True), np.finfo(np.float32).tiny)
        means = scaled.sum(axis=1) / np.maximum((~gaps).sum(axis=1), 1)
        np.copyto(scaled, means[:, None], where=gaps)
        return scaled

    def per_feature(self, values: Array) -> Floats:
        """Add up the values of each feature's inputs: float [input] -> float [n]."""
        return np.bincount(self.owner, values, len(self.features)).astype(float)

    def best_of_each(self, owner: Indices, merit: Array) -> Indices:
        """For each feature, the position of the item with the highest merit among its own."""
        best_first = np.argsort(-merit, kind="stable")
        return best_first[np.unique(owner[best_first], return_index=True)[1]]
