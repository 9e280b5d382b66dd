"""Subsets that are worth a place in a race: bool [k, N], all of them legal."""

import numpy as np
from numpy.typing import ArrayLike

from feature_env import Problem
from feature_env.arrays import Indices, Mask


def ladder(smallest: int, largest: int, ratio: float = 1.5) -> Indices:
    """Sizes from `smallest` to `largest`, each about `ratio` times the last."""
    rungs = 2 + int(np.log(largest / smallest) / np.log(ratio))
    return np.unique(np.geomspace(smallest, largest, rungs).round().astype(np.intp))


def prefixes(problem: Problem, order: Indices, sizes: ArrayLike) -> Mask:
    """The kept features and then the first of `order`, at the legal sizes nearest to `sizes`."""
    legal = np.clip(np.round(np.asarray(sizes)), problem.min_features, problem.max_features)
    masks: Mask = np.argsort(problem.ranked(problem.keep, -np.argsort(order))) < legal[:, None]
    return masks


def swaps(problem: Problem, subset: Mask, order: Indices, count: int) -> Mask:
    """`subset` with one feature exchanged: first its weakest for the strongest outsiders.

    `order` lists the features that may move, from the strongest down. Where the size allows
    it, a feature may also just leave or just join.
    """
    nothing = [len(subset)]  # a spare column stands for "no feature"
    leaving = nothing if subset.sum() < problem.max_features else []
    joining = nothing if subset.sum() > problem.min_features else []
    leaving = [*leaving, *order[subset[order]][::-1][:count]]
    joining = [*joining, *order[~subset[order]][:count]]
    unlikeliness = np.outer(np.arange(1, len(leaving) + 1), np.arange(1, len(joining) + 1))
    moves = np.argsort(unlikeliness, axis=None, kind="stable")[:count]
    masks = np.tile(np.append(subset, False), (len(moves), 1))
    for mask, move in zip(masks, moves, strict=True):
        mask[leaving[move // len(joining)]], mask[joining[move % len(joining)]] = False, True
    return masks[:, :-1]
