"""The small protocol that a new agent implements."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Protocol

from feature_env.arrays import Floats, Mask


class Policy(Protocol):
    """Asks for subsets and is told their scores. It needs no base class.

    A policy is built as `Policy(problem, rng)`, from training rows and a NumPy generator. All
    its chance must come from `rng`, so that a run can be repeated and resumed.

    It may also have:
        start(budget): called before the first ask, with the run's `Budget`.
        probabilities(): float [N] in [0, 1], how strongly it favours each feature.
        epsilon: its current exploration rate, for the history.
        order: int [N], the features from best to worst, if not by their probabilities.
        guided: True while its masks come in pairs of main and guide. Default False.
        foresee(n): the guide masks of the next n episodes, if known, for a spare core to score.
        default_episodes: the run's length if none is given. Default 1,000; None if `ask` ends it.
        default_reward: what `reward="auto"` means for it. Default: picked by a short trial.
        fresh_splits: False to keep one split for the whole run. Default True.
    """

    def ask(self) -> Mask | None:
        """The subsets to score in this episode, bool [k, N]; None when it has finished."""
        ...

    def tell(self, masks: Mask, scores: Floats) -> None:
        """The subsets as they were played (see `Game.legal`), and their scores, float [k]."""
        ...

    def subset(self) -> Mask:
        """Its answer so far, bool [N]."""
        ...


@dataclass(frozen=True)
class Budget:
    """When a run stops: at the first limit that it reaches. None is no limit.

    Attributes:
        evaluations: an ask that would pass this number of scored subsets ends the run unplayed.
        target_score: stop once a main subset scores this much.
        affordable: not a limit, but the reward's advice to a policy that sets its own budget.
    """

    episodes: int | None = None
    evaluations: int | None = None
    seconds: float | None = None
    target_score: float | None = None
    affordable: int = 2_000

    def __post_init__(self) -> None:
        for name, count in (("episodes", self.episodes), ("evaluations", self.evaluations)):
            if count is not None and not (isinstance(count, Integral) and count > 0):
                raise ValueError(f"{name} must be a whole number of at least 1, not {count!r}.")
        if self.seconds is not None and not (isinstance(self.seconds, Real) and self.seconds > 0):
            raise ValueError(f"The time budget must be seconds above 0, not {self.seconds!r}.")
