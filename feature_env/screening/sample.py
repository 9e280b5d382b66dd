"""The rows that the screens look at."""

import numpy as np
from scipy import special

from ..arrays import Array, Block, Floats, Indices
from ..problem import Problem
from ..splits import Splitter

MAX_ROWS = 6_000
_CHUNK_CELLS = 1 << 21


class Sample:
    """Some of a problem's rows, with the target as orthonormal lines, float32 [output, row]."""

    def __init__(self, problem: Problem) -> None:
        self.encoding = problem.encoding
        rng = np.random.default_rng(0)
        self.rows = np.sort(np.concatenate(Splitter(problem).split(rng, MAX_ROWS)))
        weights = np.ones(len(self.rows)) if problem.weights is None else problem.weights[self.rows]
        self.n = weights.sum() ** 2 / (weights**2).sum()  # the effective number of rows
        self.root_weights = np.sqrt(weights / weights.sum()).astype(np.float32)
        y = problem.y[self.rows]
        lines = y == np.unique(y)[1:, None] if problem.n_classes else y[None] - y.mean()
        basis = np.linalg.qr((np.vstack([np.ones(len(y)), lines]) * self.root_weights).T)[0]
        self.targets: Block = basis.T[1:].astype(np.float32)

    def unit_lines(self, inputs: Indices) -> Block:
        """Inputs as centred lines of length 1, so that dot products are correlations."""
        return self._to_unit(self.encoding.standardised(inputs, self.rows, len(self.rows)))

    def above_median(self, inputs: Indices) -> Floats:
        """The surprise of each input's upper half, which outliers cannot drown."""
        block = self.encoding.standardised(inputs, self.rows, len(self.rows))
        halves = self._to_unit((block > np.median(block, axis=1, keepdims=True)).astype(np.float32))
        return self.surprise(((halves @ self.targets.T) ** 2).sum(axis=1))

    def _to_unit(self, block: Block) -> Block:
        block -= (block @ self.root_weights**2)[:, None]
        block *= self.root_weights
        block /= np.sqrt(np.einsum("ir,ir->i", block, block))[:, None] + 1e-20
        return block

    def relevance(self) -> Floats:
        inputs = np.arange(self.encoding.width)
        chunks = np.array_split(inputs, 1 + len(inputs) * len(self.rows) // _CHUNK_CELLS)
        shares = [((self.unit_lines(chunk) @ self.targets.T) ** 2).sum(axis=1) for chunk in chunks]
        return np.minimum(np.concatenate(shares, dtype=float), 1.0)

    def surprise(self, share: Array, n_fitted: Array | int = 0) -> Floats:
        """−log of the chance that a useless input would explain this share of its variance."""
        outputs = len(self.targets)
        freedom = np.maximum(self.n - n_fitted - outputs - 1, 1e-3)
        chance = special.betaincc(outputs / 2, freedom / 2, np.clip(share, 0, 1))
        surprise: Floats = -np.log(np.maximum(chance, 1e-300)) + share  # the share breaks ties
        return surprise
