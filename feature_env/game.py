"""The rules of the game, on arrays."""

from typing import Any, NamedTuple

import numpy as np

from .arrays import Floats, Mask
from .draws import Draws
from .problem import Problem
from .rewards import make_reward


class BudgetSpent(RuntimeError):
    """An episode asked for more evaluations than the game has left."""


class Outcome(NamedTuple):
    """The three rewards of a joint step."""

    R_m: float
    R_g: float
    R_t: float


class Game:
    """Scores subsets of a problem's features, one episode at a time, and counts them.

    Args:
        reward: a built-in reward's name, a scikit-learn estimator, or a `Reward`.
        scoring: a scikit-learn scorer or its name, in place of the reward's own score.
        cv: a splitter, a number of folds or a list of splits, taken in turn.
        fresh_splits: split the rows anew in each episode. The paper keeps one split.
        seed: with an episode's number, fixes that episode's split and model seed.
        max_evaluations: the number of subsets that may be scored, ever.
        n_jobs: the cores to use. Scores do not depend on it.
    """

    def __init__(
        self,
        problem: Problem,
        reward: Any = "mlp",
        *,
        scoring: Any = None,
        cv: Any = None,
        fresh_splits: bool = False,
        seed: int = 0,
        max_evaluations: int | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.problem = problem
        self.reward = make_reward(reward, problem, scoring=scoring, seed=seed, n_jobs=n_jobs)
        self.draws = Draws(problem, fresh=fresh_splits, cv=cv, max_rows=self.reward.max_rows)
        self.max_evaluations = max_evaluations
        self.evaluations = 0
        self._has_kept, self._has_cost = problem.keep.any(), problem.cost.any()
        self.restart(seed)

    def restart(self, seed: int) -> None:
        """Go back to episode 0 under `seed`. Spent evaluations stay spent."""
        self.draws.reseed(seed)
        self.episode = 0

    def can_afford(self, evaluations: int) -> bool:
        limit = self.max_evaluations
        return limit is None or self.evaluations + evaluations <= limit

    def legal(self, masks: Any) -> Mask:
        """The masks, bool [k, N], as this episode will play them.

        Kept features are added, and a mask over the size limit loses features at random.
        """
        problem = self.problem
        played = checked_masks(masks, problem.n_features)
        if self._has_kept:
            played = played | problem.keep
        if problem.max_features < problem.n_features:
            too_large = np.flatnonzero(played.sum(axis=1) > problem.max_features)
            if len(too_large):
                luck = self.draws.rng(self.episode, "trim").random(problem.n_features)
                played = played.copy()
                played[too_large] = [problem.resized(mask, luck) for mask in played[too_large]]
        return played

    def evaluate(self, masks: Any) -> Floats:
        """Play one episode: score masks, bool [k, N], on one draw, less their features' cost."""
        played = self.legal(masks)
        if not self.can_afford(len(played)):
            raise BudgetSpent(f"The budget of {self.max_evaluations} evaluations is spent.")
        scores = self.reward(played, self.draws(self.episode))
        self.advance(len(played))
        return scores - played @ self.problem.cost if self._has_cost else scores

    def advance(self, evaluations: int) -> None:
        """Count an episode as played."""
        self.episode += 1
        self.evaluations += evaluations

    def step(self, main: Any, guide: Any) -> Outcome:
        """Play the main and the guide subset, each bool [N]."""
        R_m, R_g = self.evaluate([main, guide]).tolist()
        return Outcome(R_m, R_g, R_m - R_g)  # equation 4


def checked_masks(masks: Any, n_features: int) -> Mask:
    """Return `masks` as bool [k, N], or say what is wrong with them."""
    array = np.asarray(masks)
    if array.ndim != 2 or array.shape[1] != n_features or not len(array):
        raise ValueError(f"Masks must have shape [k, {n_features}], not {list(array.shape)}.")
    if array.dtype == bool:
        return array
    selected: Mask = array == 1
    if not (valid := selected | (array == 0)).all():
        raise ValueError(f"A mask holds only 0 and 1, not {array[~valid].tolist()[0]!r}.")
    return selected
