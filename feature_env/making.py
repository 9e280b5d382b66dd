"""Build a view from a table, a data set's name, a `Problem` or a `Game`."""

import inspect
from typing import Any

from pettingzoo.utils import parallel_to_aec

from .game import Game
from .main_agents import MainAgentsView
from .parallel import ParallelView
from .problem import Problem
from .single import MAX_CYCLES, SingleView

_PROBLEM_OPTIONS = set(inspect.signature(Problem).parameters) - {"X", "y"}
_GAME_OPTIONS = set(inspect.signature(Game).parameters) - {"problem"}


def parallel_env(
    X: Any = None,
    y: Any = None,
    reward: Any = None,
    max_cycles: int = 1,
    render_mode: str | None = None,
    **options: Any,
) -> ParallelView:
    """The PettingZoo parallel environment: see `ParallelView`.

    Args:
        X, y: a table and its target. `X` may instead be a `Problem`, a `Game` or a data set's name.
        reward: as in `Game`; "mlp" by default.
        max_cycles: the joint steps in an episode.
        render_mode: "ansi", "rgb_array" or "human".
        options: `dataset`, a name in place of `X` and `y`, and any option of `Problem` or `Game`.
            A named data set brings its row groups, unless `groups` is False or None.
    """
    return ParallelView(_game(X, y, reward, **options), max_cycles, render_mode)


def aec_env(*arguments: Any, **options: Any) -> Any:
    """`parallel_env` in PettingZoo's turn-based form."""
    return parallel_to_aec(parallel_env(*arguments, **options))


def main_agents_env(
    X: Any = None,
    y: Any = None,
    reward: Any = None,
    max_cycles: int = 1,
    render_mode: str | None = None,
    *,
    only_on_disagreement: bool = False,
    **options: Any,
) -> MainAgentsView:
    """`parallel_env` with the guides drawn by the environment: see `MainAgentsView`."""
    game = _game(X, y, reward, **options)
    return MainAgentsView(game, max_cycles, render_mode, only_on_disagreement)


def single_env(
    X: Any = None,
    y: Any = None,
    reward: Any = None,
    max_cycles: int = MAX_CYCLES,
    render_mode: str | None = None,
    **options: Any,
) -> SingleView:
    """The Gymnasium environment: see `SingleView`. The arguments are those of `parallel_env`."""
    return SingleView(_game(X, y, reward, **options), max_cycles, render_mode)


# `gymnasium.make` reads the render modes from its entry point.
single_env.metadata = SingleView.metadata  # type: ignore[attr-defined]


def _game(X: Any, y: Any, reward: Any, dataset: str | None = None, **options: Any) -> Game:
    if reward is not None:
        options["reward"] = reward
    if (X is None) == (dataset is None):
        raise ValueError("Pass either a table X and its target y, or dataset=NAME.")
    source = X if dataset is None else dataset
    if y is not None and isinstance(source, str | Problem | Game):
        raise ValueError("y cannot be given: a named data set, a Problem or a Game has its target.")
    if isinstance(source, Game):
        _check_options(options, set(), "A Game is used as it is")
        return source
    if isinstance(source, Problem):
        _check_options(options, _GAME_OPTIONS, "A Problem takes only the options of Game")
        return Game(source, **options)

    known = _PROBLEM_OPTIONS | _GAME_OPTIONS
    _check_options(options, known, f"The options are {', '.join(sorted(known))}")
    if isinstance(source, str):
        from .datasets import load_dataset

        named = load_dataset(source)
        X, y = named.X, named.y
        groups = options.get("groups", True)
        options["groups"] = named.groups if groups is True else None if groups is False else groups
    of_problem = {name: options.pop(name) for name in _PROBLEM_OPTIONS & options.keys()}
    return Game(Problem(X, y, **of_problem), **options)


def _check_options(options: dict[str, Any], allowed: set[str], reason: str) -> None:
    if unknown := sorted(options.keys() - allowed):
        raise TypeError(f"Unexpected option {unknown[0]!r}. {reason}.")
