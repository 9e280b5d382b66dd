"""Lend one metered game to a learner that owns its loop: `train(make_env) -> subset`."""

import os
import uuid
from typing import Any, cast
from weakref import WeakValueDictionary

from .arrays import Floats
from .game import Game
from .main_agents import MainAgentsView
from .parallel import ParallelView
from .single import SingleView

VIEWS: dict[str, Any] = {"parallel": ParallelView, "main": MainAgentsView, "single": SingleView}


class EnvMaker:
    """The `make_env` that a learner is given. All its views, and their copies, play one game.

    So they spend one budget, and a step past it raises `BudgetSpent`. The game keeps its own
    seed, whatever seed a view is reset with.

    Attributes:
        problem: the game's problem.
        seed: the game's seed, for the learner to seed itself with.
    """

    def __init__(self, game: Game) -> None:
        self.problem, self.seed = game.problem, game.draws.seed
        self._game = cast(Game, _Loan(game))

    def __call__(self, view: str = "parallel", **options: Any) -> Any:
        """A new "parallel", "main" or "single" view, built with `options`."""
        if view not in VIEWS:
            raise ValueError(f"Unknown view {view!r}. Choose {', '.join(VIEWS)}.")
        return VIEWS[view](self._game, **options)

    @property
    def evaluations_left(self) -> int | None:
        """None if there is no limit. A joint step spends two, and a "single" step one."""
        limit = self._game.max_evaluations
        return None if limit is None else limit - self._game.evaluations


class _Loan:
    """Stands in for a game, which it neither restarts nor copies.

    Vector wrappers pickle the environments that they get. A copy of the game would have a
    budget of its own, so a loan is pickled as a reference.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._key = game, (os.getpid(), uuid.uuid4().hex)
        _LOANS[self._key] = self

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return _find_loan, (self._key,)

    def restart(self, seed: int) -> None:
        """Every learner meets the same draws."""

    def evaluate(self, masks: Any) -> Floats:
        return _find_loan(self._key)._game.evaluate(masks)  # a fork copies without pickling


_LOANS: WeakValueDictionary[tuple[int, str], _Loan] = WeakValueDictionary()


def _find_loan(key: tuple[int, str]) -> _Loan:
    if key[0] != os.getpid() or key not in _LOANS:
        raise RuntimeError(
            "An environment from make_env works only in the process and the run that made it, "
            "where its evaluations are counted. Use a vector environment without subprocesses."
        )
    return _LOANS[key]
