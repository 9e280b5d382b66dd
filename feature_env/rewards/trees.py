"""The "trees" reward: a short run of scikit-learn's histogram gradient boosting."""

import numpy as np
from sklearn import config_context
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

from ..arrays import Array, Block, Floats, Indices, Mask
from ..threads import one_thread
from .blocks import BlockReward, Layout

BOOSTING = {
    "max_iter": 12,
    "learning_rate": 0.35,
    "max_leaf_nodes": 12,
    "l2_regularization": 1.0,
    "early_stopping": False,
}
BINS = 48


class TreesReward(BlockReward):
    """Takes skewed inputs, thresholds and gaps in its stride, at 50 times the others' cost."""

    name = "trees"
    max_rows = 3_000

    @property
    def affordable(self) -> int:  # type: ignore[override]
        return max(60, 200 // max(1, self.problem.n_classes - 1))  # a tree for each class

    def block(self, inputs: Indices, layout: Layout) -> Block:
        """The inputs binned by training quantiles, once for all the episode's subsets."""
        block = self.problem.encoding.block(inputs, layout.rows)
        for line in block:
            known = np.sort(line[layout.train])
            known = known[~np.isnan(known)]
            if not len(known):
                line[:] = 0
                continue
            edges = np.unique(known)
            if len(edges) > BINS:
                edges = np.unique(known[np.linspace(0, len(known) - 1, BINS).astype(int)])
            bins = np.searchsorted((edges[1:] + edges[:-1]) / 2, line)
            line[:] = np.where(np.isnan(line), np.nan, bins)
        return block

    def errors(self, block: Block, masks: Mask, layout: Layout, seed: int) -> Floats:
        # On so few rows, OpenMP's threads cost more than they give.
        with one_thread("openmp"), config_context(skip_parameter_validation=True):
            return np.array([layout.error(self._predict(block[m].T, layout, seed)) for m in masks])

    def work(self, n_inputs: int, layout: Layout) -> float:
        return 0.0  # most of a fit holds the GIL, so threads would only queue

    def _predict(self, table: Block, layout: Layout, seed: int) -> Array:
        problem = self.problem
        kind = (
            HistGradientBoostingClassifier if problem.n_classes else HistGradientBoostingRegressor
        )
        smallest_leaf = int(np.clip(layout.n_train // 20, 1, 20))
        model = kind(**BOOSTING, min_samples_leaf=smallest_leaf, random_state=seed)
        y = problem.y[layout.rows] if problem.n_classes else layout.targets[0]
        weights = None if problem.weights is None else layout.weights[layout.train]
        model.fit(table[layout.train], y[layout.train], weights)
        if not problem.n_classes:
            return np.array([model.predict(table[layout.test])])
        chances = np.zeros((problem.n_classes, layout.n_test))
        chances[model.classes_] = model.predict_proba(table[layout.test]).T[: len(model.classes_)]
        return chances[-len(layout.targets) :]
