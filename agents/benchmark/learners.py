"""Let a learner that owns its loop, `train(make_env) -> subset`, play a metered game."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

from feature_env import BudgetSpent, EnvMaker, Game, Problem
from feature_env.arrays import Floats, Mask

from ..history import History
from ..searching import Settings
from ..training import answer


class WatchedGame(Game):
    """A game that remembers the best subset played: a learner's answer until it gives its own."""

    def __init__(self, problem: Problem, settings: Settings, watch: Callable[..., None]) -> None:
        limit = settings.budget.evaluations
        super().__init__(
            problem, settings.reward, seed=settings.seed, max_evaluations=limit, n_jobs=1
        )
        self.history = History(problem.n_features)
        self._watch = watch

    def evaluate(self, masks: Any) -> Floats:
        played = self.legal(masks)
        scores = super().evaluate(played)
        self.history.record(played, scores, np.nan)
        self._watch(self, self.history)
        return scores

    def subset(self) -> Mask:
        return self.history.best_seen


def run_learner(
    train: Callable[[EnvMaker], Any],
    problem: Problem,
    settings: Settings,
    watch: Callable[..., None],
) -> tuple[Mask, int, str]:
    """Return the learner's subset at a legal size, its evaluations, and why it stopped."""
    game = WatchedGame(problem, settings, watch)
    try:
        wanted, stopped = train(EnvMaker(game)), "finished"
    except BudgetSpent:
        wanted, stopped = game.subset(), "evaluations"
    if np.shape(wanted) != (problem.n_features,):
        raise ValueError(
            f"A learner must return {problem.n_features} booleans, not {wanted!r:.60}."
        )
    player: Any = SimpleNamespace(subset=lambda: wanted)
    return answer(player, problem, game.history)[0], game.evaluations, stopped
