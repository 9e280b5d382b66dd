"""What one agent sees: a few numbers, however many features there are."""

import numpy as np
from gymnasium import spaces
from scipy.stats import rankdata

from .arrays import Block, Mask
from .problem import Problem
from .screening import relevance

CODE_BITS = 20  # tells 2**20 features apart
FIELDS = (
    *("is_guide", "last_main", "last_guide", "progress"),
    *("relevance", "relevance_rank", "is_kept", "cost"),
    *(f"code_{bit}" for bit in range(CODE_BITS)),
)
IS_GUIDE, LAST_MAIN, LAST_GUIDE, PROGRESS, FIRST_CONSTANT = range(5)


class Observer:
    """Builds the observations of the main agents and, if `n_roles` is 2, of the guides."""

    def __init__(self, problem: Problem, n_roles: int) -> None:
        self.space = spaces.Box(-1, 1, (len(FIELDS),), np.float32)
        self._constant = np.zeros((n_roles, problem.n_features, len(FIELDS)), np.float32)
        self._constant[1:, :, IS_GUIDE] = 1
        self._constant[:, :, FIRST_CONSTANT:] = np.hstack(
            [_statistics(problem), _codes(problem.n_features)]
        )

    def __call__(self, masks: Mask, progress: float) -> Block:
        """A new float32 [agent, field], from the last main and guide subsets, bool [2, N]."""
        seen = self._constant.copy()
        seen[:, :, LAST_MAIN : LAST_GUIDE + 1] = masks.T
        seen[:, :, PROGRESS] = progress
        return seen.reshape(-1, len(FIELDS))


def _statistics(problem: Problem) -> Block:
    strength = relevance(problem)
    rank = rankdata(strength) / problem.n_features
    cost = problem.cost / (np.abs(problem.cost).max() or 1)
    return np.column_stack([strength, rank, problem.keep, cost]).astype(np.float32)


def _codes(n_features: int) -> Block:
    """A different row of ±1 for each feature.

    Multiplying by an odd number is one-to-one in the low bits, and makes neighbours look unalike.
    """
    scrambled = np.arange(1, n_features + 1, dtype=np.int64)[:, None] * 648_055
    return (2 * (scrambled >> np.arange(CODE_BITS) & 1) - 1).astype(np.float32)
