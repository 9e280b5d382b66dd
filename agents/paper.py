"""Algorithm 1 of the paper (MARFS-GA), and its two ablations."""

from collections.abc import Callable

import numpy as np

from feature_env import Problem
from feature_env.arrays import Floats, Mask

from .epsilon_greedy import EpsilonGreedy
from .policy import Budget
from .random_guide import RandomGuide
from .updates import ALPHA, disagreement_update, everyone_update


class PaperPolicy:
    """ε-greedy main agents, judged against a random guide, that learn only on disagreement.

    Its three parts, `main`, `guide` and `update`, can each be replaced. Without a `decay`,
    ε falls from 0.5 to about 0.3 over the run, whatever its length.
    """

    guided = True
    default_episodes = 10_000
    default_reward = "mlp"
    fresh_splits = False
    update = staticmethod(disagreement_update)

    def __init__(
        self,
        problem: Problem,
        rng: np.random.Generator,
        alpha: float = ALPHA,
        epsilon: float = 0.5,
        decay: float | None = None,
    ) -> None:
        self.main = EpsilonGreedy(problem.n_features, rng, epsilon)
        self.guide = RandomGuide(problem.n_features, rng)
        self.alpha = alpha
        self._decay_follows_budget = decay is None
        if decay is not None:
            self.main.decay = decay

    def start(self, budget: Budget) -> None:
        affordable = budget.evaluations and max(1, budget.evaluations // (1 + self.guided))
        limits = [limit for limit in (budget.episodes, affordable) if limit]
        if limits and self._decay_follows_budget:
            self.main.decay = 1 - 0.5 / min(limits)  # 0.99995 for 10,000; 0.9995 for 1,000

    def ask(self) -> Mask:
        return np.array([self.main.act(), self.guide.act()])  # equations 1 and 3

    def tell(self, masks: Mask, scores: Floats) -> None:
        R_m, R_g = scores.tolist()
        R_t = R_m - R_g  # equation 4
        self.update(self.main.q, masks[0], masks[1], R_t, self.alpha)  # equation 5
        self.main.end_episode()  # equation 2

    def subset(self) -> Mask:
        return self.main.greedy()

    @property
    def foresee(self) -> Callable[[int], Mask] | None:
        """The guide's coming actions, if it knows them, for a spare core to score ahead."""
        return getattr(self.guide, "foresee", None) if self.guided else None

    @property
    def epsilon(self) -> float:
        return self.main.epsilon

    def probabilities(self) -> Floats:
        """The chance that each main agent selects its feature in the next episode."""
        return np.where(self.main.greedy(), 1 - self.epsilon / 2, self.epsilon / 2)


class EveryoneLearnsPolicy(PaperPolicy):
    """The guide stays, but every main agent learns from R_t, whether it disagreed or not."""

    update = staticmethod(everyone_update)


class NoGuidePolicy(EveryoneLearnsPolicy):
    """Section 4.3: no guide, and every main agent adds α R_m to the value of its action."""

    guided = False

    def ask(self) -> Mask:
        return self.main.act()[None]

    def tell(self, masks: Mask, scores: Floats) -> None:
        self.update(self.main.q, masks[0], masks[0], float(scores[0]), self.alpha)
        self.main.end_episode()
