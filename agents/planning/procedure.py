"""A search that reads top to bottom, as a policy."""

from collections.abc import Generator
from typing import TypeAlias, TypeVar

import numpy as np

from feature_env import Problem
from feature_env.arrays import Floats, Indices, Mask
from feature_env.screening import relevance
from feature_env.threads import one_blas_thread

from ..policy import Budget
from .allowance import Allowance

MAX_SIZE = 2_000  # no search keeps more features in play, unless `min_features` demands it

Result = TypeVar("Result")
# Yields masks, bool [k, N], and is sent their scores, float [k].
Steps: TypeAlias = Generator[Mask, Floats, Result]


class Procedure:
    """Turns the generator `play` into `ask` and `tell`.

    `play` yields legal masks within `allowance`, and keeps `best` and `order` up to date.

    Attributes:
        best: bool [N], the answer so far.
        order: int [N], the features from best to worst. At first it is `by_relevance`.
        by_relevance: int [N], the features by their relevance taken one at a time.
        enough: the most evaluations that it spends when no budget is set.
    """

    default_episodes = None
    enough: int | None = None

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.problem, self.rng = problem, rng
        alone = relevance(problem)
        luck = rng.random(problem.n_features)
        self.order = self.by_relevance = np.lexsort((luck, -alone, ~problem.keep))
        # Until a score says otherwise: the most relevant √N, or as near as the limits allow.
        size = np.clip(int(problem.n_features**0.5), problem.min_features, problem.max_features)
        self.best = self.mask(self.order[:size])
        self.start(Budget())

    def play(self) -> Steps[None]:
        raise NotImplementedError

    def start(self, budget: Budget) -> None:
        self.allowance = Allowance.of(budget, self.enough)
        self._steps: Steps[None] | None = None
        self._next: Mask | None = None

    def ask(self) -> Mask | None:
        if self._steps is None:
            self._advance(None)
        return self._next

    def tell(self, masks: Mask, scores: Floats) -> None:
        self.allowance.spend(len(scores))
        self._advance(scores)

    def subset(self) -> Mask:
        return self.problem.resized(self.best, -np.argsort(self.order))

    def probabilities(self) -> Floats:
        """The ranking as numbers that fall from 1 to 0, and pass 1/2 where the subset ends."""
        chosen = self.subset()
        place = np.argsort(self.problem.ranked(chosen, -np.argsort(self.order)))
        favour: Floats = 1 / (1 + ((place + 0.5) / chosen.sum()) ** 2)
        return favour

    def mask(self, features: Indices) -> Mask:
        """These features and the kept ones."""
        mask = self.problem.keep.copy()
        mask[features] = True
        return mask

    def shortlist(self, size: int) -> Indices:
        """The `size` most relevant features, kept ones first, and never too few to choose from."""
        return self.by_relevance[: max(size, 2 * self.problem.min_features)]

    def rank_by(self, *merits: Floats | Indices) -> None:
        """Order the features by the first merit, ties by the next, and at last by relevance."""
        keys = [-merit for merit in reversed(merits)]
        self.order = np.lexsort((np.argsort(self.by_relevance), *keys, ~self.problem.keep))

    def _advance(self, scores: Floats | None) -> None:
        self._steps = self._steps or self.play()
        with one_blas_thread():
            try:
                self._next = next(self._steps) if scores is None else self._steps.send(scores)
            except StopIteration:
                self._next = None
