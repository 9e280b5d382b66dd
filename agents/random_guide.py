"""The paper's guide agents."""

import numpy as np

from feature_env.arrays import Mask


class RandomGuide:
    """N agents that never learn: a yardstick for the main agents."""

    def __init__(self, n_features: int, rng: np.random.Generator) -> None:
        self.n_features, self.rng = n_features, rng

    def act(self) -> Mask:
        """Equation 3: each selects its feature on the toss of a coin."""
        return self.rng.random(self.n_features) < 0.5
