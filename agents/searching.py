"""One search, from a problem and its settings to a run."""

import copy
import gc
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from feature_env import Game, Problem
from feature_env.copies import without_copies
from feature_env.draws import user_splits

from .catalogue import find_policy
from .checkpoint import Checkpoint
from .cluster import connect
from .fingerprint import digest
from .policy import Budget
from .training import Run, Watcher, start, train

_CELLS_WORTH_COLLECTING = 2_000_000


@dataclass(frozen=True)
class Settings:
    """How to search.

    Attributes:
        policy: a built-in name, or a class that follows `Policy`.
        reward: "auto", a built-in name or a scikit-learn estimator.
        scoring, cv, seed, n_jobs: as in `Game`.
        fresh_splits: as in `Game`; None leaves it to the policy.
        checkpoint: a folder in which searches are saved as they go, and from which they resume.
    """

    policy: Any = "paired"
    reward: Any = "auto"
    scoring: Any = None
    cv: Any = None
    budget: Budget = field(default_factory=Budget)
    fresh_splits: bool | None = None
    seed: int = 0
    n_jobs: int | None = None
    checkpoint: str | Path | None = None

    def __post_init__(self) -> None:
        # A resume must see the same splits: a generator is spent by one use, and a splitter
        # without a seed shuffles anew.
        cv: Any = list(self.cv) if isinstance(self.cv, Iterator) else self.cv
        if getattr(cv, "random_state", 0) is None:
            cv = copy.copy(cv)
            cv.random_state = self.seed
        object.__setattr__(self, "cv", cv)


def make_game(problem: Problem, settings: Settings) -> Game:
    """The game that `settings` describe, with the policy's preferences where they are silent."""
    fresh_splits = settings.fresh_splits
    if fresh_splits is None:
        fresh_splits = getattr(find_policy(settings.policy), "fresh_splits", True)
    return Game(
        problem,
        _reward(settings),
        scoring=settings.scoring,
        cv=settings.cv,
        fresh_splits=fresh_splits,
        seed=settings.seed,
        max_evaluations=settings.budget.evaluations,
        n_jobs=settings.n_jobs,
    )


def search(problem: Problem, settings: Settings, *, watch: Watcher | None = None) -> Run:
    """Search all of `problem`'s rows for a subset. Ctrl-C raises `Interrupted`."""
    checkpoint = None
    if settings.checkpoint is not None:
        path = Path(settings.checkpoint) / f"search-{fingerprint(problem, settings)}.json"
        checkpoint = Checkpoint(path, is_timed=settings.budget.seconds is not None)
    with connect(None):
        if checkpoint and checkpoint.episodes and _is_auto(_reward(settings)):
            # A resume keeps its reward, even where another trial would end differently.
            reward = checkpoint.reward or _reward_behind(checkpoint, problem, settings)
            settings = replace(settings, reward=reward)
        game, policy = make_game(problem, settings), _make_policy(problem, settings)
        run = train(policy, game, settings.budget, watch=watch, checkpoint=checkpoint)
    del game, policy
    if problem.X.size > _CELLS_WORTH_COLLECTING:
        gc.collect()  # a policy that was stopped halfway is a reference cycle that holds the table
    return run


def _make_policy(problem: Problem, settings: Settings) -> Any:
    return find_policy(settings.policy)(problem, np.random.default_rng(settings.seed))


def _is_auto(reward: Any) -> bool:
    return isinstance(reward, str) and reward == "auto"


def _reward(settings: Settings) -> Any:
    preferred = getattr(find_policy(settings.policy), "default_reward", "auto")
    return preferred if _is_auto(settings.reward) else settings.reward


def _reward_behind(checkpoint: Checkpoint, problem: Problem, settings: Settings) -> str:
    """For a log that names no reward: the one that best repeats its first episode's scores."""
    logged, misfits = checkpoint.episodes[0][1:], {}
    for reward in ("auto", "linear", "knn", "trees"):  # a tie goes to the trial's pick
        game = make_game(problem, replace(settings, reward=reward))
        policy = _make_policy(problem, settings)
        start(policy, game, settings.budget)
        masks = policy.ask()
        is_alike = masks is not None and len(masks) == len(logged)
        misfit = np.abs(game.evaluate(masks) - logged).mean() if is_alike else np.inf
        misfits[game.reward.name] = misfit
    return min(misfits, key=misfits.__getitem__)


def fingerprint(problem: Problem, settings: Settings) -> str:
    """A short key for all that a search's result depends on, the same in every process."""
    budget = settings.budget
    limits = [budget.episodes, budget.evaluations, budget.seconds, budget.target_score]
    rules = [settings.policy, settings.reward, settings.scoring, settings.cv, settings.fresh_splits]
    return digest([problem, rules, limits, settings.seed])


def tidied(problem: Problem, settings: Settings) -> tuple[Problem, Settings]:
    """The same search with copies of a row merged, and a user's splitter turned into its splits."""
    if problem.weights is not None and np.ptp(problem.y[problem.weights > 0]) == 0:
        raise ValueError("The rows whose sample_weight is above zero hold only one class or value.")
    cv = settings.cv
    splits = None if cv is None or isinstance(cv, int | np.integer) else user_splits(problem, cv)
    problem, splits = without_copies(problem, splits)
    return problem, replace(settings, cv=splits or cv)
