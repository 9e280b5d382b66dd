"""What a feature must add to a score to be more than luck.

A search meets the same rows again and again, so among many useless features it finds some that
happen to fit them. Such a fluke removes about z²/n of the error that is left, and the best of N
flukes has z² near 2 log N. So a feature pays in units of (error left)/n: much if no screen
vouches for it, and little if it leads a screen. On a tall table the prices fade away.
"""

from typing import NamedTuple

import numpy as np

from feature_env import Problem
from feature_env.arrays import Floats, Indices
from feature_env.screening import Screen

NEGLIGIBLE = 2e-4  # a share of the whole gain that is not worth a feature, however many the rows
HEDGE_ROWS, LARGEST_HEDGE = 8_000, 30


class Stakes(NamedTuple):
    """The scale of a score, whatever its units: without free features, and with good ones."""

    base: float
    top: float

    @property
    def gain(self) -> float:
        return self.top - self.base

    @property
    def error_left(self) -> float:
        """The way to a perfect score: 1 for accuracy and its like, 0 for a negated loss."""
        if self.top > 1:
            return self.gain
        return -self.top if self.top < 0 else 1 - self.top


def prices(problem: Problem, seen: Screen, stakes: Stakes) -> Floats:
    """Each feature's price in units of score, float [N]."""
    # Forward selection is itself a search of these rows, so its order is no evidence.
    place = 1 + np.min([np.argsort(o) for name, o in seen.orders.items() if name != "forward"], 0)
    doubt = np.log(problem.n_features) * ~seen.credible
    error = max(stakes.error_left, 0.1 * stakes.gain)
    if problem.min_features == problem.max_features:
        # The size is set, so prices only break near-ties: in favour of the screens' leaders.
        luck = (3 * np.log(place) + 2 * doubt) * error
    else:
        # A classifier's error lies in its few hard rows, which a fluke fits more easily.
        luck = 0.3 * np.log(place) * error + 3 * doubt * np.sqrt(error * (error + stakes.gain))
    price: Floats = luck / _effective_rows(problem) + NEGLIGIBLE * stakes.gain
    return price * ~problem.keep


def hedge(problem: Problem, seen: Screen, stakes: Stakes) -> Indices:
    """Features to keep untested, because the rows are too few for a search to judge them."""
    if problem.cost.any():  # the user has said what a feature must be worth
        return np.empty(0, np.intp)
    share_left = stakes.error_left / (stakes.error_left + stakes.gain or 1)
    count = min(int(HEDGE_ROWS * share_left / _effective_rows(problem)), LARGEST_HEDGE)
    return np.append(seen.plausible[:count], seen.crowd)


def _effective_rows(problem: Problem) -> float:
    """How many independent observations a class-balanced score rests on."""
    rows = float(problem.n_rows)
    if problem.n_classes:
        counts = np.unique(problem.y, return_counts=True)[1]
        counts = counts[counts > 1]  # a lone row is never scored
        rows = len(counts) ** 2 / (1 / counts).sum() * max(1, len(counts) - 1)
    if problem.groups is not None:
        rows *= np.sqrt(len(np.unique(problem.groups)) / problem.n_rows)
    return rows
