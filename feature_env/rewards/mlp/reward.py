"""The paper's classifier as a reward."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...arrays import Floats, Indices, Mask
from ...draws import Draw, Draws
from ...problem import Problem
from ...threads import spread, thread_count
from .foresight import Foresight
from .split import Split

# Work is counted in cells: rows × (inputs + the small layers, which cost about 12 inputs).
_SMALL_LAYERS = 12
_WORTH_A_THREAD = 200_000  # about 0.2 ms
_WORTH_A_BLOCK = 8_000_000  # of guides that are scored ahead
_BETWEEN_INTERRUPTS = 100_000_000  # about 0.2 s


class MlpReward:
    """The test accuracy, or R², of a network with hidden layers of 5 and 2 ReLU units.

    It is `MLPClassifier((5, 2), learning_rate_init=0.01, max_iter=10)` on standardised inputs,
    compiled. For regression it is `MLPRegressor` on a standardised target. Row weights are
    scaled to a mean of 1. A score depends on the mask and the draw alone.
    """

    name = "mlp"
    max_rows = None

    def __init__(self, problem: Problem, n_jobs: int | None = None) -> None:
        self.problem, self.n_jobs = problem, n_jobs
        self._n_threads = thread_count(n_jobs)
        self._all_cells = problem.n_rows * (problem.encoding.width + _SMALL_LAYERS)
        self.affordable = int(np.clip(4e10 / self._all_cells, 400, 20_000))
        self._train: Indices | None = None
        self._test: Indices | None = None
        self._kept: Split | None = None
        self._foresight: Foresight | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.problem, self.n_jobs)  # without the cached split

    def __call__(self, masks: Mask, draw: Draw) -> Floats:
        inputs = self.problem.encoding.inputs(masks)
        split = self._kept_split(draw)
        if split is None:
            used = np.flatnonzero(inputs.any(axis=0)) if inputs.any() else np.arange(1)
            split = Split(self.problem, draw, used, n_threads=self._n_threads)
            inputs = inputs.take(used, axis=1)
        elif self._foresight and self._foresight.expects(inputs, draw.seed):
            return self._foresight.scores(inputs)
        step = self._n_threads * max(1, _BETWEEN_INTERRUPTS // self._all_cells)
        if len(inputs) <= step:
            return self._scores(split, inputs, draw.seed)
        parts = np.split(inputs, range(step, len(inputs), step))
        return np.concatenate([self._scores(split, part, draw.seed) for part in parts])

    def foresee(self, guides: Callable[[int], Mask], draws: Draws, episode: int) -> None:
        """Score coming episodes' guides on a spare core. It changes the speed and nothing else.

        `guides(n)` are the second masks of the n episodes from `episode` on, bool [n, N].
        """
        problem = self.problem
        if self._foresight is None:
            is_trimmed = problem.max_features < problem.n_features
            is_slow = self._all_cells > _BETWEEN_INTERRUPTS
            if self._n_threads == 1 or self._kept is None or is_trimmed or is_slow:
                return
            block = int(np.clip(_WORTH_A_BLOCK // self._all_cells, 1, 64))
            self._foresight = Foresight(self._kept, problem, block)
        self._foresight.plan(guides, draws, episode)

    def _kept_split(self, draw: Draw) -> Split | None:
        """Every input on the draw's split, from the second time in a row that it is seen."""
        if draw.train is not self._train or draw.test is not self._test:
            self._train, self._test = draw.train, draw.test
            self._kept = self._foresight = None
        elif self._kept is None:
            every = np.arange(self.problem.encoding.width)
            self._kept = Split(self.problem, draw, every, n_threads=self._n_threads)
        return self._kept

    def _scores(self, split: Split, inputs: Mask, seed: int) -> Floats:
        seeds = np.array([seed] * len(inputs), np.intp)
        n_threads = min(self._n_threads, len(inputs))
        if n_threads > 1:
            cells = self.problem.n_rows * (np.count_nonzero(inputs) + _SMALL_LAYERS * len(inputs))
            n_threads = min(n_threads, int(cells) // _WORTH_A_THREAD)
        if n_threads <= 1:
            return split.scores(inputs, seeds)
        scores = np.empty(len(inputs))

        def work(first: int, step: int) -> None:
            mine = inputs[first::step].copy()
            scores[first::step] = split.scores(mine, seeds[: len(mine)])

        spread(work, n_threads)
        return scores
