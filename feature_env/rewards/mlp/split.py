"""One split of a problem, laid out for the network's kernel."""

import numpy as np
from scipy import sparse
from sklearn.utils.sparsefuncs import mean_variance_axis

from ...arrays import Array, Block, Floats, Indices, Mask
from ...draws import Draw
from ...encoding import IS_MISSING, NUMBER
from ...problem import Problem
from ..lanes import LANES, padded
from .first_layer import SparseRows
from .fit import BATCH, EPOCHS, Targets, fit_and_score

_CHUNK_CELLS = 1 << 21
_DENSE_CELLS = 1 << 25  # above this, a table whose categories multiply its width is kept sparse


class Split:
    """Some of the encoding's inputs on a draw's rows, scaled as learned from the training rows.

    Attributes:
        names: the inputs that it holds, by their numbers in the encoding.
        dense: float32, flat [input, row]; None if the inputs are kept sparse.
    """

    def __init__(
        self, problem: Problem, draw: Draw, names: Indices, epochs: int = EPOCHS, n_threads: int = 1
    ) -> None:
        self.names, self.epochs = names, epochs
        n_train, n_test = len(draw.train), len(draw.test)
        first_test = padded(n_train + BATCH * (n_train > BATCH))
        # The kernel reads one vector too far. An odd number of them spreads lines over the cache.
        length = (padded(first_test + n_test) + LANES) | LANES
        rows = np.r_[np.resize(draw.train, first_test), np.resize(draw.test, length - first_test)]

        self.targets = _targets(problem, rows, n_train, first_test, n_test)

        encoding = problem.encoding
        most_cells = max(_DENSE_CELLS, 2 * problem.n_rows * problem.X.shape[1])
        self.dense: Block | None = None
        if encoding.is_sparse or encoding.width * problem.n_rows > most_cells:
            self._sparse, self._centres = _sparse_inputs(problem, names, rows, n_train)
        else:
            self.dense = encoding.standardised(names, rows, n_train, n_threads).ravel()

    def scores(self, masks: Mask, seeds: Indices) -> Floats:
        """Accuracy, or R², of a network for each seed and mask over `names`."""
        return self.fit(masks, seeds)[0]

    def fit(self, masks: Mask, seeds: Indices) -> tuple[Floats, Block]:
        """The scores, and the last network's weights."""
        scores, targets, epochs = np.empty(len(masks)), self.targets, self.epochs
        if self.dense is not None:
            return scores, fit_and_score(
                self.dense, None, self.names, targets, masks, seeds, epochs, scores
            )
        for i, mask in enumerate(masks):
            x, names = self._sparse[:, mask], self.names[mask]
            starts, inputs = x.indptr.astype(np.intp), x.indices.astype(np.uint32)
            rows = SparseRows(starts, inputs, x.data, self._centres[mask])
            every = np.ones((1, len(names)), bool)
            last = fit_and_score(None, rows, names, targets, every, seeds[i:], epochs, scores[i:])
        return scores, last


def _targets(
    problem: Problem, rows: Indices, n_train: int, first_test: int, n_test: int
) -> Targets:
    train, test = slice(n_train), slice(first_test, first_test + n_test)
    weights = np.ones(len(rows)) if problem.weights is None else problem.weights[rows]
    weights[test.stop :] = 0
    weights[:first_test] /= weights[train].mean() or 1
    weights[test] /= weights[test].mean() or 1
    y = problem.y[rows]
    if problem.n_classes:
        base, scale = 0.0, float(n_test)
        commonest = np.bincount(y[train], weights[train]).argmax()
        plain_merit = weights[test] @ (y[test] == commonest)
    else:
        y = _standardised(y, weights, train)
        spread = weights[test] @ (y[test] - weights[test] @ y[test] / n_test) ** 2
        # If the test rows' target is constant, R² is 0, as in scikit-learn.
        base, scale = (1.0, float(spread)) if spread > 1e-20 else (0.0, np.inf)
        plain_merit = -weights[test] @ y[test] ** 2
    arrays = y.astype(np.float32), weights.astype(np.float32)
    counts = n_train, first_test, n_test, problem.n_classes
    return Targets(*arrays, *counts, base, scale, base + float(plain_merit) / scale)


def _standardised(y: Floats, weights: Floats, train: slice) -> Floats:
    y = y / (np.abs(y[train]).max() or 1)  # so that squares stay finite
    y -= np.mean(weights[train] * y[train])
    spread = np.sqrt(np.mean(weights[train] * y[train] ** 2))
    scaled: Floats = np.clip(y / (spread if spread > 1e-15 else 1), -1e15, 1e15)
    return scaled


def _chunks(n_inputs: int, n_rows: int) -> list[slice]:
    step = max(1, _CHUNK_CELLS // n_rows)
    return [slice(start, start + step) for start in range(0, max(1, n_inputs), step)]


def _sparse_inputs(
    problem: Problem, names: Indices, rows: Indices, n_train: int
) -> tuple[sparse.csr_array, Block]:
    """`Encoding.standardised` as a matrix [row, input], and the centres to subtract from it."""
    encoding = problem.encoding
    levels = encoding.level[names]
    if encoding.is_sparse:
        columns = np.cumsum(encoding.level != IS_MISSING)[names] - 1
        x = sparse.csr_array(problem.X[:, columns], dtype=np.float64)[rows]
        is_gap = ~np.isfinite(x.data)
        x.data = np.where(levels[x.indices] == IS_MISSING, is_gap, np.where(is_gap, np.nan, x.data))
    else:
        chunks = _chunks(len(names), len(rows))
        parts = [sparse.csr_array(encoding.block(names[chunk], rows)) for chunk in chunks]
        x = sparse.vstack(parts).T.tocsr().astype(np.float64)
    moments: Array = np.nan_to_num(mean_variance_axis(x[:n_train], axis=0))
    means, spreads = moments[0], np.sqrt(moments[1])
    varies = spreads > 1e-7 * np.abs(means) + 1e-30
    scales = varies / np.where(varies & (levels == NUMBER), spreads, 1)
    x.data = np.where(np.isnan(x.data), means[x.indices], x.data) * scales[x.indices]
    x.data = np.clip(x.data, -1e30, 1e30).astype(np.float32)
    return x, (means * scales).astype(np.float32)
