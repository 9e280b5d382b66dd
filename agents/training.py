"""The one loop in which every policy plays."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from feature_env import Game, Problem
from feature_env.arrays import Floats, Indices, Mask
from feature_env.game import checked_masks

from .checkpoint import Checkpoint
from .history import History
from .policy import Budget, Policy

DEFAULT_EPISODES = 1_000

# Called after each episode: for progress bars, and for looking at a policy as it learns.
Watcher: TypeAlias = Callable[[Policy, History, Budget], None]


@dataclass(frozen=True)
class Run:
    """What a search found. Its scores are search scores: the search has seen their rows.

    Attributes:
        subset: bool [N], the policy's answer at a size that the problem allows.
        order: int [N], the features from best to worst, the subset's first.
        probabilities: float [N], how strongly the policy favours each feature.
        reward: the name of the reward that it played for.
        stopped: "finished", "episodes", "evaluations", "time", "target" or "interrupted".
    """

    subset: Mask
    order: Indices
    probabilities: Floats
    history: History
    reward: str
    evaluations: int
    seconds: float
    stopped: str


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended a search. `run` holds its answer so far."""

    def __init__(self, run: Run) -> None:
        super().__init__(f"Stopped after {len(run.history)} episodes.")
        self.run = run

    def __reduce__(self) -> tuple[type, tuple[Run]]:
        return type(self), (self.run,)


def train(
    policy: Policy,
    game: Game,
    budget: Budget | None = None,
    *,
    watch: Watcher | None = None,
    checkpoint: Checkpoint | None = None,
) -> Run:
    """Let `policy` play `game` until it has finished or its budget is spent.

    The episodes that `checkpoint` already holds are replayed from it, and new ones are added.
    """
    history = History(game.problem.n_features)
    began = time.perf_counter() - (checkpoint.seconds if checkpoint else 0)

    def result(stopped: str) -> Run:
        found, seconds = answer(policy, game.problem, history), time.perf_counter() - began
        return Run(*found, history, game.reward.name, game.evaluations, seconds, stopped)

    budget = start(policy, game, budget or Budget())
    # Guides that do not depend on learning can be scored ahead, on a spare core.
    coming_guides, foresee = getattr(policy, "foresee", None), getattr(game.reward, "foresee", None)
    try:
        while not (stopped := _limit_reached(budget, history, began, checkpoint)):
            asked = policy.ask()
            if asked is None:
                return result("finished")
            masks = game.legal(asked)
            if budget.evaluations and game.evaluations + len(masks) > budget.evaluations:
                return result("evaluations")
            scores = checkpoint.play(game, masks) if checkpoint else game.evaluate(masks)
            epsilon, guided = getattr(policy, "epsilon", np.nan), getattr(policy, "guided", False)
            history.record(masks, scores, epsilon, guided)
            policy.tell(masks, scores)
            if coming_guides and foresee:
                foresee(coming_guides, game.draws, game.episode)
            if watch:
                watch(policy, history, budget)
        return result(stopped)
    except KeyboardInterrupt:
        with suppress(Exception):  # a policy that is cut short may have no answer
            raise Interrupted(result("interrupted")) from None
        raise
    finally:
        if checkpoint:
            checkpoint.save()


def answer(policy: Policy, problem: Problem, history: History) -> tuple[Mask, Indices, Floats]:
    """A policy's subset at a legal size, its order of the features, and its probabilities."""
    wanted = policy.subset()
    if np.shape(wanted) != (problem.n_features,):
        raise ValueError(f"subset() must return {problem.n_features} booleans, not {wanted!r:.60}.")
    wanted = checked_masks([wanted], problem.n_features)[0]
    favour = policy.probabilities() if hasattr(policy, "probabilities") else wanted
    probabilities = np.where(problem.keep, 1.0, favour)
    # Ties go to the best subset seen, and then to chance: never to the first columns.
    luck = np.random.default_rng(0).random(problem.n_features)
    priority = np.argsort(np.lexsort((luck, history.best_seen, probabilities)))
    if (order := np.asarray(getattr(policy, "order", None))).shape == (problem.n_features,):
        priority = -np.argsort(order)
    return problem.resized(wanted, priority), problem.ranked(wanted, priority), probabilities


def start(policy: Policy, game: Game, budget: Budget) -> Budget:
    """Fill in what the game and the policy know about the run's length, and tell the policy."""
    limits = [limit for limit in (budget.evaluations, game.max_evaluations) if limit]
    budget = replace(
        budget, evaluations=min(limits, default=None), affordable=game.reward.affordable
    )
    if not (budget.episodes or budget.evaluations):
        budget = replace(budget, episodes=getattr(policy, "default_episodes", DEFAULT_EPISODES))
    if hasattr(policy, "start"):
        policy.start(budget)
    return budget


def _limit_reached(
    budget: Budget, history: History, began: float, checkpoint: Checkpoint | None
) -> str:
    if budget.target_score is not None and history.best_score >= budget.target_score:
        return "target"
    if budget.episodes and len(history) >= budget.episodes:
        return "episodes"
    if budget.seconds and len(history) and time.perf_counter() - began >= budget.seconds:
        return "" if checkpoint and checkpoint.is_replaying else "time"
    return ""
