"""A held-out score and its 95% interval, from the trials of one or several folds."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from feature_env import Problem
from feature_env.arrays import Array, Floats, Indices
from feature_env.judges import Trial
from feature_env.metrics import default_score

# The jackknife leaves out each of these blocks of rows in turn. A scorer must predict anew for
# each, so it gets fewer.
_BLOCKS, _SCORER_BLOCKS = 100, 20


class Interval(NamedTuple):
    score: float
    low: float
    high: float


def deal_blocks(problem: Problem, has_scorer: bool, rng: np.random.Generator) -> Indices:
    """Give each row a block, keeping row groups whole and classes evenly spread."""
    if problem.groups is not None:
        turn = rng.permutation(problem.groups.max() + 1)[problem.groups]
    else:
        luck = rng.random(problem.n_rows)
        turn = np.argsort(np.argsort(luck + problem.y if problem.n_classes else luck))
    blocks: Indices = turn % (_SCORER_BLOCKS if has_scorer else _BLOCKS)
    return blocks


def marks(trial: Trial, blocks: Indices | None = None) -> Array:
    """What is kept of a fitted trial, given its test rows' blocks if an interval is wanted.

    Under the default metrics, these are its predictions. Under a scorer, they are its score,
    followed by its score without each block.
    """
    if trial.scorer is None:
        return trial.predictions
    score = trial.score()
    if not np.isfinite(score):
        raise ValueError(f"The score on held-out rows is {score}.")
    if blocks is None:
        return np.array([score])
    scores = np.full(1 + _SCORER_BLOCKS, score)
    weights = np.ones(len(blocks)) if trial.test.weights is None else trial.test.weights
    for block in np.unique(blocks).tolist():
        try:
            scores[1 + block] = trial.score(weights * (blocks != block))
        except (ValueError, ZeroDivisionError):  # the block held all of a class
            continue
    return np.where(np.isfinite(scores), scores, score)


class Pool:
    """Joins the marks of the folds, whose test rows are `tests`."""

    def __init__(
        self, problem: Problem, tests: list[Indices], blocks: Indices, has_scorer: bool
    ) -> None:
        rows = np.concatenate(tests)
        self.truth, self.blocks, self.has_scorer = problem.y[rows], blocks[rows], has_scorer
        self.weights = np.ones(len(rows)) if problem.weights is None else problem.weights[rows]
        self.is_share = problem.n_classes > 0 and not has_scorer
        self.n_units = len(np.unique(rows if problem.groups is None else problem.groups[rows]))
        # Folds share training rows, so their errors are related (Nadeau and Bengio, 2003).
        self.inflation = 1.0 if len(tests) == 1 else 1 + len(tests) / (len(tests) - 1)

    def score(self, folds: list[Array]) -> float:
        """The default metric over all held-out rows, or a scorer's mean over the folds."""
        if self.has_scorer:
            return float(np.mean([fold[0] for fold in folds]))
        return default_score(self.truth, np.concatenate(folds), self.weights)

    def interval(self, folds: list[Array]) -> Interval:
        score, replicates = self.score(folds), self._replicates(folds)
        variance = (len(replicates) - 1) * replicates.var()
        if self.has_scorer and len(folds) > 1:  # a class with one row in a fold shows only here
            variance = max(variance, np.var([fold[0] for fold in folds], ddof=1) / len(folds))
        reach = stats.t.ppf(0.975, max(1, len(replicates) - 1)) * np.sqrt(self.inflation)
        if self.is_share:
            return self._wilson(score, variance, reach)
        margin = float(reach * np.sqrt(variance))
        return Interval(score, score - margin, score + margin)

    def _replicates(self, folds: list[Array]) -> Floats:
        blocks = np.unique(self.blocks)
        if self.has_scorer:
            replicates: Floats = np.mean(folds, axis=0)[1 + blocks]
            return replicates
        predicted = np.concatenate(folds)
        kept = (self.blocks != block for block in blocks) if len(blocks) > 1 else [slice(None)]
        return np.array([default_score(self.truth[k], predicted[k], self.weights[k]) for k in kept])

    def _wilson(self, share: float, variance: float, reach: float) -> Interval:
        """Wilson's interval, which stays within 0 and 1 and has a width at a perfect score."""
        totals = np.bincount(self.truth)
        balanced_rows = np.count_nonzero(totals) ** 2 / (1 / totals[totals > 0]).sum()
        n = share * (1 - share) / variance if variance > 1e-12 else balanced_rows
        step = reach**2 / min(n, self.n_units)
        margin = np.sqrt(step * share * (1 - share) + step**2 / 4)
        low, high = (share + step / 2 + np.array([-margin, margin])) / (1 + step)
        return Interval(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))
