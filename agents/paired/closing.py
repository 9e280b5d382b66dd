"""The paired policy's last steps: single swaps, and a check against all features."""

import numpy as np

from feature_env import Problem
from feature_env.arrays import Floats, Indices, Mask

from ..planning.allowance import Allowance
from ..planning.procedure import Steps
from ..planning.racing import gains_over, play_off
from . import candidates

DRAWS = 6  # for a comparison with all features


def best_swap(problem: Problem, subset: Mask, order: Indices, share: Allowance) -> Steps[Mask]:
    """Race `subset` against its likeliest neighbours."""
    neighbours = candidates.swaps(problem, subset, order, share.comparisons // 5)
    return (yield from play_off(subset, neighbours, share, 8)) if len(neighbours) else subset


def as_good_as_all(
    problem: Problem, subset: Mask, order: Indices, tolerance: float, allowance: Allowance
) -> Steps[Mask]:
    """Grow `subset` along `order` until it trails all features by no more than `tolerance`.

    Many weak features can add up to much, though none is worth its price alone.
    """

    def mean_gains(masks: Mask) -> Steps[Floats]:
        draws = min(DRAWS, allowance.comparisons // (len(masks) + 1))
        total = np.zeros(len(masks))
        for _ in range(draws):
            total += yield from gains_over(subset, masks, allowance.share(1))
        return total / max(draws, 1)

    sizes = candidates.ladder(subset.sum(), problem.n_features)[1:]
    larger = candidates.prefixes(problem, problem.ranked(subset, -np.argsort(order)), sizes)
    if not len(larger) or (yield from mean_gains(larger[-1:]))[0] <= tolerance:
        return subset
    gains = yield from mean_gains(larger)
    if gains[-1] <= tolerance:
        return subset
    grown: Mask = larger[np.argmax(gains >= gains[-1] - tolerance)]
    return grown
