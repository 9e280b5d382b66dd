"""What is left of a run's budget, so that a method can plan to finish within it."""

import math
from dataclasses import dataclass

from ..policy import Budget


@dataclass
class Allowance:
    """Evaluations and episodes that may still be spent.

    Attributes:
        batch: the most subsets in one ask, so that a run can be stopped soon at any time.
    """

    evaluations: int
    episodes: int
    batch: int

    @classmethod
    def of(cls, budget: Budget, enough: int | None = None) -> "Allowance":
        """With no limit set, take what the reward can afford, and no more than `enough`."""
        batch = min(max(budget.affordable // 32, 16), 256)
        if budget.episodes and not budget.evaluations:
            return cls(budget.episodes * batch, budget.episodes, batch)
        evaluations = budget.evaluations or min(budget.affordable, enough or budget.affordable)
        return cls(evaluations, budget.episodes or evaluations, batch)

    @property
    def left(self) -> int:
        """The subsets that can still be scored, in full asks."""
        return min(self.evaluations, self.episodes * self.batch)

    @property
    def singles(self) -> int:
        """The subsets that can still be scored, one an ask."""
        return min(self.evaluations, self.episodes)

    @property
    def comparisons(self) -> int:
        """The subsets that can still be compared with a rival that joins each ask."""
        return self.left - math.ceil(self.left / self.batch)

    def share(self, parts: float) -> "Allowance":
        """One of `parts` equal shares of what is left, rounded up."""
        evaluations, episodes = self.evaluations / parts, self.episodes / parts
        return Allowance(math.ceil(evaluations), math.ceil(episodes), self.batch)

    def spend(self, evaluations: int) -> None:
        """Count one ask."""
        self.evaluations -= evaluations
        self.episodes -= 1
