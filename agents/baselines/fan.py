"""Fan 2020: Liu's agents, advised by trainers."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from feature_env.arrays import Floats, Mask

from .liu import LiuPolicy

TREE_ROWS = 256
TREE_DEPTH = 8


class FanPolicy(LiuPolicy):
    """K-best advises in the first quarter of the run, and a decision tree in the second.

    With m features selected in both this episode and the last, and n newly selected, the m stay,
    and a new one stays only if the trainer ranks it in the top ⌊m/2⌋ + n of the m + n. That
    follows the authors' code; another account has the trainer rescue features that are about to
    be dropped. K-best ranks by mutual information. The tree, of depth 8, is fitted in each episode
    to 256 random rows of the m + n features. All else is as in `LiuPolicy`.
    """

    def advised(self, wishes: Mask, previous: Mask, episode: int) -> Mask:
        if episode >= self.n_episodes / 2 or not (wishes & ~previous).any():
            return wishes
        merits = [self.information.relevance]
        if episode >= self.n_episodes / 4:
            merits.append(self._importances(wishes))
        return vetted(wishes, previous, np.lexsort(merits).argsort().astype(float))

    def _importances(self, wishes: Mask) -> Floats:
        sample, seed = self.sample, int(self.rng.integers(2**31))
        rows = self.rng.permutation(len(sample.y))[:TREE_ROWS]
        used = wishes[sample.owner]
        tree_type = DecisionTreeRegressor if sample.is_regression else DecisionTreeClassifier
        tree = tree_type(max_depth=TREE_DEPTH, random_state=seed)
        tree.fit(self.inputs[used][:, rows].T, sample.y[rows], sample.weights[rows])
        importances = np.zeros(len(used))
        importances[used] = tree.feature_importances_
        return sample.per_feature(importances)


def vetted(wishes: Mask, previous: Mask, merit: Floats) -> Mask:
    """Drop the newly selected features that `merit` does not rank in the top ⌊m/2⌋ + n."""
    stay, new = wishes & previous, wishes & ~previous
    ranked = np.flatnonzero(wishes)[np.argsort(-merit[wishes], kind="stable")]
    stay[ranked[: stay.sum() // 2 + new.sum()]] = True
    return stay
