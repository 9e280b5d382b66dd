"""Statistics across runs, after Agarwal et al. (2021). Scores have shape [task, seed]."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from scipy.stats import trim_mean

from feature_env.arrays import Floats

RESAMPLES = 2_000


def interquartile_mean(scores: Floats) -> Floats:
    """The mean of the middle half of all runs: float [..., task, seed] -> float [...]."""
    return np.asarray(trim_mean(scores.reshape(*scores.shape[:-2], -1), 0.25, axis=-1))


def mean(scores: Floats) -> Floats:
    """float [..., task, seed] -> float [...]."""
    return np.asarray(scores.mean(axis=(-2, -1)))


def wins(scores: Floats, others: Floats) -> Floats:
    """1 where a run beats the other's on the same split, and ½ for a tie. NaN, a failure, loses."""
    ours, theirs = (np.nan_to_num(side, nan=-np.inf) for side in (scores, others))
    return np.where(np.isclose(ours, theirs, rtol=0, atol=1e-9), 0.5, ours > theirs)


def with_interval(
    statistic: Callable[[Floats], Floats], scores: Floats
) -> tuple[float, float, float]:
    """A statistic and its 95% interval, from drawing each task's seeds again with replacement.

    One seed shows no spread, so its interval is NaN.
    """
    n_tasks, n_seeds = scores.shape
    if n_seeds < 2:
        return float(statistic(scores)), np.nan, np.nan
    drawn = np.random.default_rng(0).integers(n_seeds, size=(RESAMPLES, n_tasks, n_seeds))
    resampled = statistic(np.take_along_axis(scores[None], drawn, axis=-1))
    low, high = np.percentile(resampled, [2.5, 97.5]).tolist()
    return float(statistic(scores)), low, high


def stability(subsets: Sequence[Sequence[int]]) -> float:
    """The mean Jaccard overlap of all pairs of subsets. An empty one, a failure, overlaps none."""
    pairs = list(combinations(map(set, subsets), 2))
    overlaps = [len(one & other) / max(1, len(one | other)) for one, other in pairs]
    return float(np.mean(overlaps)) if pairs else np.nan
