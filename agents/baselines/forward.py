"""Sequential forward search."""

import math

import numpy as np

from feature_env.arrays import Floats, Indices, Mask

from ..planning.procedure import MAX_SIZE, Steps
from ..planning.racing import race
from .ranking import Ranker

ROUNDS = 5  # draws on which a step's leaders are compared, like five folds
PATIENCE = 3
HORIZON = 12  # the steps that the budget is spread over while the final size is open
SMALLEST_STEP = 8  # evaluations


class ForwardPolicy(Ranker):
    """Starts with the kept features, and at each step adds the one that raises the score most.

    It stops at `max_features` or after three steps that set no record, and answers with the
    best-scoring prefix of its path. scikit-learn's `SequentialFeatureSelector` cannot play the
    game or keep to a budget, so the loop is ours, and departs from it in three ways:

    - All candidates are scored on one split, and only the leaders on four more.
    - If a step cannot afford all candidates, it takes the last step's leaders and those that have
      waited longest, the most relevant first.
    - If the budget holds too few steps, each adds several features.
    """

    def play(self) -> Steps[None]:
        problem, allowance = self.problem, self.allowance
        if problem.min_features == problem.n_features:
            return
        current = problem.keep.copy()
        last_gain, last_tried, lead = np.zeros((3, problem.n_features))
        step, score, record, record_step = 0, 0.0, 0.0, 0
        largest = max(problem.min_features, min(problem.max_features, MAX_SIZE))
        while (size := int(current.sum())) < largest and step - record_step < PATIENCE:
            wanted = min(largest - size, max(HORIZON, problem.min_features - size))
            n_steps = max(1, min(wanted, allowance.episodes - 1, allowance.left // SMALLEST_STEP))
            share = allowance.share(n_steps + 0.5)  # half a share is for choosing the prefix
            if not share.comparisons:
                break
            step += 1
            candidates = self._candidates(current, share.comparisons, last_gain, last_tried)
            standing, gains = yield from race(current, toggled(current, candidates), share, ROUNDS)
            last_gain[candidates], last_tried[candidates] = gains, step
            for winner in standing[: math.ceil(wanted / n_steps)]:
                lead[candidates[winner]] = problem.n_features - current.sum()
                current = current | self.mask(candidates[winner, None])
                score += gains[winner]
                if score > record or current.sum() <= problem.min_features:
                    self.best, record, record_step = current, score, step
            self.rank_by(lead, last_gain)
        yield from self.best_prefix(max(int(current.sum()), int(self.best.sum())))

    def _candidates(self, current: Mask, room: int, gain: Floats, tried: Floats) -> Indices:
        free = self.by_relevance[~current[self.by_relevance]]
        if len(free) <= min(room, MAX_SIZE):
            return free
        count = min(math.ceil(0.8 * room), MAX_SIZE)  # the rest is for further rounds
        leaders = free[np.argsort(-gain[free], kind="stable")[: count // 2]]
        others = free[~np.isin(free, leaders)]
        waiting = others[np.argsort(tried[others], kind="stable")]
        return np.concatenate([leaders, waiting[: count - len(leaders)]])


def toggled(mask: Mask, features: Indices) -> Mask:
    """Copies of `mask`, each with one of `features` switched: bool [len(features), N]."""
    masks = np.tile(mask, (len(features), 1))
    masks[np.arange(len(features)), features] ^= True
    return masks
