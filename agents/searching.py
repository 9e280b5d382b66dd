"""One search, from a problem and its settings to a run."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from feature_env import Game, Problem

from .catalogue import find_policy
from .policy import Budget
from .training import Run, Watcher, train


@dataclass(frozen=True)
class Settings:
    """How to search.

    Attributes:
        policy: a built-in name, or a class that follows `Policy`.
        reward: "auto", a built-in name or a scikit-learn estimator.
        scoring, cv, seed, n_jobs: as in `Game`.
        fresh_splits: as in `Game`; None leaves it to the policy.
    """

    policy: Any = "paired"
    reward: Any = "auto"
    scoring: Any = None
    cv: Any = None
    budget: Budget = field(default_factory=Budget)
    fresh_splits: bool | None = None
    seed: int = 0
    n_jobs: int | None = None


def make_game(problem: Problem, settings: Settings) -> Game:
    """The game that `settings` describe, with the policy's preferences where they are silent."""
    policy_class = find_policy(settings.policy)
    reward, fresh_splits = settings.reward, settings.fresh_splits
    if isinstance(reward, str) and reward == "auto":
        reward = getattr(policy_class, "default_reward", "auto")
    if fresh_splits is None:
        fresh_splits = getattr(policy_class, "fresh_splits", True)
    return Game(
        problem,
        reward,
        scoring=settings.scoring,
        cv=settings.cv,
        fresh_splits=fresh_splits,
        seed=settings.seed,
        max_evaluations=settings.budget.evaluations,
        n_jobs=settings.n_jobs,
    )


def search(problem: Problem, settings: Settings, *, watch: Watcher | None = None) -> Run:
    """Search all of `problem`'s rows for a subset."""
    game = make_game(problem, settings)
    policy = find_policy(settings.policy)(problem, np.random.default_rng(settings.seed))
    return train(policy, game, settings.budget, watch=watch)
