"""What the linear, knn and trees rewards share: their input, and their score."""

from functools import partial
from typing import Any

import numpy as np

from ..arrays import Block, Floats, Indices, Mask
from ..draws import Draw
from ..problem import Problem
from ..threads import spread, thread_count

ROW_MULTIPLE = 64  # kernels walk the rows four vectors at a time
MAX_CELLS = 1 << 24  # in a block of inputs; a subset that is too wide for it gets fewer rows
_WORK_WORTH_A_THREAD = 5e6  # multiplications
_WORK_BETWEEN_SIGNALS = 1e10  # a kernel hears Ctrl-C only when it returns


class Layout:
    """One draw's rows side by side: training rows, padding, test rows, padding.

    Attributes:
        targets: float32 [output, row]: one output for two classes, one for each of more
            classes, or a regression target standardised on the training rows.
        weights: float32 [row], 0 on padding. On the test rows each class weighs the same.
        test_start: the position of the first test row.
        baseline: the squared error of the model with no features.
    """

    def __init__(self, problem: Problem, train: Indices, test: Indices) -> None:
        self.n_train, self.n_test = len(train), len(test)
        self.test_start = self.n_train + -self.n_train % ROW_MULTIPLE
        width = self.test_start + self.n_test + -self.n_test % ROW_MULTIPLE
        width += ROW_MULTIPLE * (width % 256 == 0)  # or all lines would share a few cache slots
        self.train = slice(0, self.n_train)
        self.test = slice(self.test_start, self.test_start + self.n_test)
        self.rows = np.full(width, train[0])
        self.rows[self.train], self.rows[self.test] = train, test

        y = problem.y[self.rows]
        weights = np.zeros(width)
        for side in (self.train, self.test):
            weights[side] = 1 if problem.weights is None else problem.weights[self.rows[side]]
        if problem.n_classes:
            shares = np.bincount(y[self.test], weights[self.test])
            weights[self.test] /= np.maximum(shares[y[self.test]], 1e-300)
            targets = y == np.arange(problem.n_classes == 2, problem.n_classes)[:, None]
        else:
            targets = (y[None] - y[self.train].mean()) / (y[self.train].std() or 1.0)
        for side in (self.train, self.test):
            weights[side] /= weights[side].mean() or 1.0
        self.targets: Block = targets.astype(np.float32)
        self.weights: Block = weights.astype(np.float32)
        self.prior = self.targets[:, self.train] @ weights[self.train] / self.n_train
        self.baseline = self.error(self.prior[:, None])

    def error(self, predictions: Any) -> float:
        """The weighted squared error of predictions [output, test row]."""
        misses = (predictions - self.targets[:, self.test]) ** 2
        return float(misses.sum(axis=0) @ self.weights[self.test])


class BlockReward:
    """Scores the share of the no-feature model's squared error that a subset removes.

    That is R² for regression and a class-balanced Brier skill for classes: smooth, 0 for the
    empty subset and 1 at best. A subclass supplies the model, as `errors`.
    """

    name: str
    max_rows: int | None
    affordable: int

    def __init__(self, problem: Problem, n_jobs: int | None = None) -> None:
        self.problem, self.n_threads = problem, thread_count(n_jobs)
        self._kept: tuple[Indices, Layout] | None = None

    def errors(self, block: Block, masks: Mask, layout: Layout) -> Floats:
        """Fit on each of `masks`, bool [k, input], and return its `Layout.error`."""
        raise NotImplementedError

    def work(self, n_inputs: int, layout: Layout) -> float:
        """About how many multiplications models with this many inputs in all take."""
        raise NotImplementedError

    def block(self, inputs: Indices, layout: Layout) -> Block:
        encoding = self.problem.encoding
        return encoding.standardised(inputs, layout.rows, layout.n_train, self.n_threads)

    def __call__(self, masks: Mask, draw: Draw) -> Floats:
        if self._kept is None or self._kept[0] is not draw.train:
            self._kept = draw.train, Layout(self.problem, *self.rows(draw))
        return self._scores(self.problem.encoding.inputs(masks), self._kept[1])

    def rows(self, draw: Draw) -> tuple[Indices, Indices]:
        """The training and test rows to use."""
        return draw.train, draw.test

    def _scores(self, masks: Mask, layout: Layout) -> Floats:
        inputs = np.flatnonzero(masks.any(axis=0))
        if (share := MAX_CELLS / max(1, len(inputs) * len(layout.rows))) < 1:
            if len(masks) > 1:
                halves = np.array_split(masks, 2)
                return np.concatenate([self._scores(half, layout) for half in halves])
            train, test = (layout.rows[side] for side in (layout.train, layout.test))
            layout = Layout(
                self.problem, *(rows[: max(50, int(share * len(rows)))] for rows in (train, test))
            )
        scores = np.zeros(len(masks))
        sizes = masks.sum(axis=1)
        fitted = np.flatnonzero(sizes)
        if not len(fitted) or not layout.baseline:
            return scores
        block, masks = self.block(inputs, layout), masks.take(inputs, axis=1)

        def score(piece: Indices, first: int, step: int) -> None:
            mine = piece[first::step]
            scores[mine] = 1 - self.errors(block, masks[mine], layout) / layout.baseline

        work = self.work(int(sizes.sum()), layout)
        n_threads = self.n_threads if work > _WORK_WORTH_A_THREAD else 1
        fitted = fitted[np.argsort(sizes[fitted])]  # so that the threads' shares match
        size = max(n_threads, int(len(fitted) / (1 + work // _WORK_BETWEEN_SIGNALS)))
        for start in range(0, len(fitted), size):
            piece = fitted[start : start + size]
            spread(partial(score, piece), min(n_threads, len(piece)))
        return scores
