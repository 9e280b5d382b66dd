"""The paper's guide agents."""

from collections import deque

import numpy as np

from feature_env.arrays import Mask


class RandomGuide:
    """N agents that never learn: a yardstick for the main agents."""

    def __init__(self, n_features: int, rng: np.random.Generator) -> None:
        self.n_features = n_features
        self.rng = np.random.default_rng(rng.integers(2**63))  # so that `foresee` disturbs no one
        self._coming: deque[Mask] = deque()

    def act(self) -> Mask:
        """Equation 3: each selects its feature on the toss of a coin."""
        return self._coming.popleft() if self._coming else self.rng.random(self.n_features) < 0.5

    def foresee(self, n_episodes: int) -> Mask:
        """The next actions, bool [n_episodes, N]. They depend on nothing that is learned."""
        missing = max(0, n_episodes - len(self._coming))
        self._coming.extend(self.rng.random((missing, self.n_features)) < 0.5)
        return np.array(self._coming)[:n_episodes]
