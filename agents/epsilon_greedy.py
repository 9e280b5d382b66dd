"""The paper's main agents: one pair of Q-values for each feature."""

import numpy as np

from feature_env.arrays import Mask

DESELECT, SELECT = 0, 1


class EpsilonGreedy:
    """N tabular ε-greedy agents. The defaults are those of the paper's section 4.2.

    Attributes:
        q: float [N, 2], each agent's value of deselecting and of selecting its feature.
    """

    def __init__(
        self,
        n_features: int,
        rng: np.random.Generator,
        epsilon: float = 0.5,
        decay: float = 0.99995,
    ) -> None:
        self.rng, self.epsilon, self.decay = rng, epsilon, decay
        # Q(0) ~ U(0, 1) and Q(1) ~ U(0, 0.05), so that few features start out selected.
        self.q = np.array([rng.uniform(0, 1, n_features), rng.uniform(0, 0.05, n_features)]).T

    def greedy(self) -> Mask:
        """Select where Q(1) ≥ Q(0)."""
        return self.q[:, SELECT] >= self.q[:, DESELECT]

    def act(self) -> Mask:
        """Equation 1: toss a coin where ε > x, else act greedily."""
        x = self.rng.random(len(self.q))
        coin = x < self.epsilon / 2  # given x < ε, this is a fair coin
        return coin | (self.greedy() & (x >= self.epsilon))

    def end_episode(self) -> None:
        """Equation 2: ε = ε × EDR."""
        self.epsilon *= self.decay
