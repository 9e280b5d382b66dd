"""Subsets that are worth a place in a race. Each function returns bool [k, N]."""

import numpy as np

from feature_env.arrays import Indices, Mask


def ladder(smallest: int, largest: int, ratio: float = 1.5) -> Indices:
    """Sizes from `smallest` to `largest`, each about `ratio` times the last."""
    rungs = 2 + int(np.log(largest / smallest) / np.log(ratio))
    return np.unique(np.geomspace(smallest, largest, rungs).round().astype(np.intp))


def prefixes(order: Indices, sizes: Indices) -> Mask:
    """The first features of `order`, at each size."""
    masks: Mask = np.argsort(order) < sizes[:, None]
    return masks


def swaps(subset: Mask, order: Indices, count: int, sizes: tuple[int, int]) -> Mask:
    """`subset` with one feature exchanged: first its weakest for the strongest outsiders.

    Where `sizes` allow it, a feature may also just leave or just join.
    `order` lists the features that may move, from the strongest down.
    """
    leaving, joining = order[subset[order]][::-1][:count], order[~subset[order]][:count]
    nothing, size = len(subset), subset.sum()  # a spare column stands for "no feature"
    leaving = np.append([nothing] * int(size < sizes[1]), leaving).astype(np.intp)
    joining = np.append([nothing] * int(size > sizes[0]), joining).astype(np.intp)
    unlikeliness = np.outer(np.arange(1, len(leaving) + 1), np.arange(1, len(joining) + 1))
    moves = np.argsort(unlikeliness, axis=None, kind="stable")[:count]
    out, into = np.divmod(moves, max(len(joining), 1))
    masks = np.tile(np.append(subset, False), (len(moves), 1))
    masks[np.arange(len(moves)), leaving[out]] = False
    masks[np.arange(len(moves)), joining[into]] = True
    return masks[:, :-1]
