"""Recursive feature elimination with a boosting model."""

from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor

from feature_env.arrays import Block, Floats, Mask
from feature_env.weighting import class_balanced

from ..planning.procedure import Steps
from .ranking import Ranker
from .sample import ENOUGH_ROWS, Sample

DROPPED = 0.2  # of the remaining features, at each step
CELLS_A_SPLIT = 100_000  # rows × the inputs that a node may choose from


class RfecvPolicy(Ranker):
    """Fits a boosting model, drops the least important fifth of the features, and repeats.

    The paper names LightGBM; we use scikit-learn's `GradientBoosting`, whose importances are
    public, with class-balanced weights on up to 2,000 rows. The loop is that of scikit-learn's
    `RFECV`, written out so that a category leaves as a whole and a run can stop between fits.
    It departs from `RFECV` in eliminating once, on all training rows, and not in each fold. The
    size is then chosen by the game's reward on up to ten splits.
    """

    def play(self) -> Steps[None]:
        problem = self.problem
        sample = Sample(problem, self.rng, self.by_relevance, ENOUGH_ROWS)
        inputs, kept = sample.in_unit_range(), problem.keep[sample.features]
        remaining, place = np.arange(len(sample.features)), np.zeros(len(sample.features))
        reserve = self.allowance.share(1.5).singles  # for choosing the size
        while len(remaining) > problem.min_features:
            used = np.isin(sample.owner, remaining)
            importance = np.where(kept, np.inf, self._importances(sample, inputs, used))
            remaining = remaining[np.argsort(-importance[remaining], kind="stable")]
            place[remaining] = np.arange(len(remaining))
            n_dropped = max(1, int(DROPPED * len(remaining)))
            remaining = np.sort(remaining[: max(len(remaining) - n_dropped, problem.min_features)])
            self.adopt(sample.features, -place)
            if self.allowance.singles > reserve:
                yield self.subset()[None]  # shows progress, and lets a time limit end the run
        yield from self.best_prefix()

    def _importances(self, sample: Sample, inputs: Block, used: Mask) -> Floats:
        importances = np.zeros(len(used))
        if len(np.unique(sample.y)) > 1:
            weights = sample.weights
            if not sample.is_regression:
                weights = class_balanced(sample.y, weights)
            model = self._model(len(sample.y), int(used.sum()))
            importances[used] = model.fit(inputs[used].T, sample.y, weights).feature_importances_
        return sample.per_feature(importances)

    def _model(self, n_rows: int, n_inputs: int) -> Any:
        n_classes = self.problem.n_classes
        kind = GradientBoostingClassifier if n_classes else GradientBoostingRegressor
        return kind(
            n_estimators=min(max(90 // max(n_classes, 1), 5), 30),  # a tree for each class
            learning_rate=0.2,
            max_depth=5,
            min_samples_leaf=min(max(n_rows // 20, 1), 10),
            max_features=min(max(1, n_inputs // 2), max(1, CELLS_A_SPLIT // n_rows)),
            random_state=int(self.rng.integers(2**31)),
        )
