"""Sequential backward search."""

import math

import numpy as np

from feature_env.arrays import Floats, Indices

from ..planning.allowance import Allowance
from ..planning.procedure import Steps
from ..planning.racing import race
from .forward import ROUNDS, toggled
from .ranking import Ranker

MAX_POOL = 500
EVALUATIONS_A_FEATURE = 8  # the least that makes it worth putting a feature in the pool
PREFIX_PARTS = 8  # one part of the budget is for choosing the size


class BackwardPolicy(Ranker):
    """Starts with all features, and at each step drops the one whose loss hurts least.

    It goes down to `min_features`, and answers with the best-scoring stage. One at a time that
    takes N²/2 evaluations, so it departs from the textbook where it must:

    - A step drops as many features as it takes to finish within the budget.
    - It starts with the 500 most relevant features, or with one for each 8 evaluations if that
      is fewer.
    - The game plays no subset above `max_features`. Until the pool is that small, a feature's
      loss is estimated by a regression on the scores of random parts of the pool.
    """

    def play(self) -> Steps[None]:
        problem, allowance = self.problem, self.allowance
        pool = self.shortlist(min(MAX_POOL, allowance.left // EVALUATIONS_A_FEATURE))
        pool = pool[~problem.keep[pool]]
        n_kept = int(problem.keep.sum())
        fewest, self.most = problem.min_features - n_kept, problem.max_features - n_kept
        reserve = allowance.share(PREFIX_PARTS)
        survived, worth = np.zeros((2, problem.n_features))
        self._gram, self._moments = np.zeros((len(pool),) * 2), np.zeros(len(pool))
        self._first_pool = pool
        while self.most and len(pool) > max(fewest, 1):
            spare = Allowance(
                allowance.evaluations - reserve.evaluations,
                allowance.episodes - reserve.episodes,
                allowance.batch,
            )
            if spare.comparisons < min(len(pool), self.most):
                break
            n_dropped, n_steps = _plan(len(pool), max(fewest, 1), spare)
            share = spare.share(n_steps)
            if len(pool) > self.most:
                worth[pool] = yield from self._worth_in_parts(pool, share)
                n_dropped = min(n_dropped, len(pool) - self.most)
            else:
                current = self.mask(pool)
                share = share if share.comparisons >= len(pool) else _one_round(len(pool), spare)
                worth[pool] = -(yield from race(current, toggled(current, pool), share, ROUNDS))[1]
            survived[pool] += 1
            pool = pool[np.argsort(-worth[pool], kind="stable")[:-n_dropped]]
            self.rank_by(survived, worth)
            self.best = self.mask(pool)
        yield from self.best_prefix()

    def _worth_in_parts(self, pool: Indices, share: Allowance) -> Steps[Floats]:
        """Ridge regression of the scores on the masks, over all the parts played so far."""
        while share.left:
            count = min(share.left, share.batch)
            parts = [self.rng.choice(pool, self.most, replace=False) for _ in range(count)]
            masks = np.array([self.mask(part) for part in parts])
            scores = yield masks
            share.spend(count)
            centred = masks[:, self._first_pool] - masks[:, self._first_pool].mean(axis=0)
            self._gram += centred.T @ centred
            self._moments += centred.T @ (scores - scores.mean())
        effect = np.zeros(self.problem.n_features)
        ridge = self._gram + np.eye(len(self._gram))
        effect[self._first_pool] = np.linalg.solve(ridge, self._moments)
        return effect[pool]


def _plan(size: int, fewest: int, spare: Allowance) -> tuple[int, float]:
    """How many features to drop now, and how many steps of this cost `spare` must cover.

    Dropping the same fraction at each step costs (size - fewest) / fraction evaluations in all.
    """
    fraction = max(
        (size - fewest) / max(spare.comparisons, 1), 1 - (fewest / size) ** (1 / spare.episodes)
    )
    n_dropped = min(max(1, math.ceil(fraction * size)), size - fewest)
    return n_dropped, max(1.0, (size - fewest) / n_dropped * (0.5 if n_dropped == 1 else 1))


def _one_round(n_masks: int, spare: Allowance) -> Allowance:
    asks = math.ceil(n_masks / (spare.batch - 1))
    return Allowance(n_masks + asks, asks, spare.batch)
