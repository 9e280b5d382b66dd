"""The paired policy's first step: score what the screens suggest."""

import math
from typing import NamedTuple

import numpy as np

from feature_env import Problem
from feature_env.arrays import Indices, Mask
from feature_env.screening import Screen

from ..planning.allowance import Allowance
from ..planning.procedure import Steps
from ..planning.racing import first_copies, race
from . import candidates
from .prices import Stakes, prices

LARGEST_SUGGESTION = 256
RIVALS = 11  # of the best suggestion, in the race for the lead


class Opening(NamedTuple):
    """The suggested subsets from the best down, and the screen's order behind the best."""

    subsets: Mask
    order: Indices
    stakes: Stakes


def score_suggestions(problem: Problem, seen: Screen, allowance: Allowance) -> Steps[Opening]:
    """Score the start of each screen's order, at the credible size and on a ladder of sizes."""
    largest = np.clip(LARGEST_SUGGESTION, problem.min_features, problem.max_features)
    ladder = candidates.ladder(problem.min_features, largest, 1.5 if allowance.left > 999 else 2.5)
    sizes = np.array([min(seen.credible.sum(), largest), *ladder])
    by_screen = [candidates.prefixes(problem, order, sizes) for order in seen.orders.values()]
    subsets = np.hstack(by_screen).reshape(-1, problem.n_features)  # size by size
    screens = np.tile(list(seen.orders), len(sizes))

    distinct = first_copies(subsets)
    distinct = distinct[:: math.ceil(len(distinct) / min(2 * allowance.batch, allowance.left // 4))]
    subsets, screens = subsets[distinct], screens[distinct]
    all_scores = yield np.vstack([problem.keep, subsets])
    base, scores = all_scores[0], all_scores[1:]

    # Larger subsets, and those of forward selection, have been fitted to these very rows.
    is_modest = (subsets.sum(axis=1) <= subsets[0].sum()) & (screens != "forward")
    stakes = Stakes(base, scores[is_modest].max(initial=base))
    ranking = np.argsort(subsets @ prices(problem, seen, stakes) - scores, kind="stable")
    return Opening(subsets[ranking], seen.orders[screens[ranking[0]]], stakes)


def two_leaders(subsets: Mask, share: Allowance) -> Steps[Mask]:
    """The first of `subsets` and its strongest rival on further draws, the better one first."""
    rivals = subsets[1 : 1 + min(share.comparisons // 2, RIVALS)]
    if not len(rivals):
        return subsets[:2]
    standing, gains = yield from race(subsets[0], rivals, share, 6)
    leaders = np.array([subsets[0], rivals[standing[0]]])
    return leaders[::-1] if gains[standing[0]] > 0 else leaders
