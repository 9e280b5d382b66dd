"""Main agents and their paired guides: the learning rule at the heart of the default policy."""

import numpy as np
from scipy.special import expit, logit

from feature_env.arrays import Floats, Mask

NEWCOMERS, DROPOUTS = 1.0, 0.3  # in a subset, on average, however settled the agents are


class PairedLearner:
    """Each agent selects its feature with probability p = sigmoid(θ).

    One uniform u decides for both: main selects where u < p, and the guide where 1 − u < p.
    So the guide is as good as main on average, R_t averages zero, and its sign tells which of
    the two was right where they disagreed. Up to a weight, the update is the DisARM gradient
    estimator (Dong, Mnih and Tucker, 2020).

    Args:
        theta: float [N], where the agents start.
        sizes: the fewest and the most features that a subset may hold.
        rate: how far a typical R_t moves θ.
    """

    def __init__(
        self,
        theta: Floats,
        rng: np.random.Generator,
        sizes: tuple[int, int] | None = None,
        rate: float = 0.4,
    ) -> None:
        self.theta, self.rng, self.rate = np.array(theta, float), rng, rate
        self.smallest, self.largest = sizes or (0, len(theta))
        self.spread = 0.0
        self._hold()

    def act(self, n_pairs: int = 1) -> Mask:
        """Subsets in the order main, guide, main, guide, ...: bool [2 × n_pairs, N]."""
        noise = self.rng.logistic(size=(n_pairs, 1, len(self.theta)))  # −logit(u)
        return self.select((self.theta + noise * [[1], [-1]]).reshape(2 * n_pairs, -1))

    def learn(self, masks: Mask, scores: Floats) -> None:
        """Where main and guide differ, move θ toward whichever scored better."""
        R_t = scores[0::2] - scores[1::2]
        direction = masks[0::2].astype(float) - masks[1::2]  # 0 where they agree
        if not (sizes := np.abs(R_t[R_t != 0])).size:
            return
        self.spread += (sizes.mean() - self.spread) * (0.2 if self.spread else 1)
        self.theta += self.rate * np.clip(R_t / self.spread, -3, 3) @ direction
        self._hold()

    def greedy(self) -> Mask:
        """The features that are more likely in than out."""
        return self.select(self.theta)

    def probabilities(self) -> Floats:
        chances: Floats = expit(self.theta)
        return chances

    def select(self, keenness: Floats) -> Mask:
        """Select where keenness is positive; past a size limit, the keenest agents win."""
        masks = keenness > 0
        sizes = masks.sum(axis=-1, keepdims=True)
        if sizes.min() < self.smallest or sizes.max() > self.largest:
            sizes = np.clip(sizes, self.smallest, self.largest)
            keenest = np.argsort(-keenness, axis=-1, kind="stable")
            np.put_along_axis(masks, keenest, np.arange(len(self.theta)) < sizes, axis=-1)
        return masks

    def _hold(self) -> None:
        """Shift θ until the expected size is legal, and keep p from 0 and 1 to go on exploring."""
        for _ in range(3):
            p = self.probabilities()
            excess = p.sum() - np.clip(p.sum(), self.smallest, self.largest)
            self.theta -= np.clip(excess / (p @ (1 - p) + 1e-9), -2, 2)
        size = p.sum()
        lowest = min(0.1, NEWCOMERS / max(len(p) - size, 1))
        highest = 1 - min(0.1, DROPOUTS / max(size, 1))
        np.clip(self.theta, logit(lowest), logit(highest), out=self.theta)
