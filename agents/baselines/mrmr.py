"""Minimum redundancy, maximum relevance."""

import numpy as np

from feature_env.arrays import Floats

from ..planning.procedure import Steps
from .information import Information
from .ranking import Ranker
from .sample import Sample

MAX_WORK = 500_000_000  # cells read in all the greedy steps
SMALL_REDUNDANCY = 0.05  # nats


class MrmrPolicy(Ranker):
    """Adds, one at a time, the feature with the most relevance for its mean redundancy.

    Both are mutual information (see `Information`): relevance with the target, redundancy with
    the features already chosen, kept ones included. The answer is the best-scoring prefix.

    This is the quotient form, since the difference prefers noise to any correlated feature. We
    add `SMALL_REDUNDANCY` to the divisor, so that independence alone earns nothing.
    On a large table the greedy steps stop after `MAX_WORK`, and the last step orders the rest.
    """

    def play(self) -> Steps[None]:
        sample = Sample(self.problem, self.rng, self.by_relevance)
        n = len(sample.features)
        step_work = n * (len(sample.y) + 100)  # the logarithms cost about as much as 100 rows
        n_steps = min(n, self.problem.max_features, MAX_WORK // step_work)
        n_kept = int(self.problem.keep[sample.features].sum())
        self.adopt(sample.features, mrmr_merit(Information(sample), n_steps, n_kept))
        yield from self.best_prefix()


def mrmr_merit(information: Information, n_steps: int, n_kept: int = 0) -> Floats:
    """Higher for the features that are chosen earlier. The first `n_kept` are chosen first."""
    criterion = information.relevance
    redundancy, lead = np.zeros(len(criterion)), np.zeros(len(criterion))
    for step in range(n_steps):
        chosen = step if step < n_kept else int(np.where(lead > 0, -np.inf, criterion).argmax())
        lead[chosen] = n_steps - step
        redundancy += information.redundancy(chosen)
        criterion = information.relevance / (redundancy / (step + 1) + SMALL_REDUNDANCY)
    return np.where(lead > 0, criterion.max() + lead, criterion)
