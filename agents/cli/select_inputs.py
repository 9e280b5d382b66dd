"""From the flags of `marfs select` to a table, a problem and settings."""

import sys
from argparse import Namespace
from difflib import get_close_matches
from typing import Any

from sklearn.metrics import get_scorer_names

from feature_env import Problem
from feature_env.rewards import BUILT_IN
from feature_env.tables import Table, check_destination, find_column, load_table

from ..catalogue import POLICIES
from ..policy import Budget
from ..searching import Settings
from ..selector_arguments import implied_task
from .errors import UsageError

_TABLE_FLAGS = ("target", "group", "weights", "keep", "drop")
_READING_FLAGS = ("sheet", "encoding", "separator", "decimal", "dates")
_SEARCH_FLAGS = ("size", "max_size", "policy", "reward", "scoring", "episodes", "time_budget")


def read_settings(args: Namespace) -> Settings:
    """Checked before the table is read, which may take long."""
    _check_name("--reward", args.reward, ["auto", *BUILT_IN])
    if args.scoring is not None:
        _check_name("--scoring", args.scoring, get_scorer_names())
        if args.task and implied_task(None, args.scoring) not in (None, args.task):
            raise UsageError(f"--scoring {args.scoring} cannot score --task {args.task}.")
    return Settings(
        policy=_policy(args.policy),
        reward=args.reward,
        scoring=args.scoring,
        budget=Budget(episodes=args.episodes, seconds=args.time_budget),
        seed=args.seed,
        n_jobs=args.jobs or (-1 if args.scheduler else None),
    )


def read_table(args: Namespace) -> Table:
    options = {name: getattr(args, name) for name in (*_TABLE_FLAGS, *_READING_FLAGS)}
    table = load_table(args.source, task=args.task or implied_task(None, args.scoring), **options)
    if args.reduced:
        check_destination(table, args.reduced)
    return table


def make_problem(table: Table, args: Namespace) -> Problem:
    features = set(table.X.columns)
    names = list(dict.fromkeys([*table.X.columns, *table.original]))
    together = [[find_column(name, names, "--together") for name in set_] for set_ in args.together]
    # A column that was set aside, as a constant one is, just leaves its set.
    together = [[name for name in set_ if name in features] for set_ in together]
    return Problem(
        table.X,
        table.y,
        task=table.task,
        groups=table.groups,
        weights=table.weights,
        feature_groups=[set_ for set_ in together if set_] or None,
        keep=table.keep or None,
        min_features=args.size or 1,
        max_features=args.size or args.max_size,
    )


def shaping_flags(args: Namespace) -> dict[str, Any]:
    """The flags that a result depends on, with their values."""
    names = (*_TABLE_FLAGS, "together", "task", *_SEARCH_FLAGS, "seed", *_READING_FLAGS)
    return {f"--{name.replace('_', '-')}": getattr(args, name) for name in names}


def _policy(name: str) -> Any:
    if ":" not in name:
        _check_name("--policy", name, list(POLICIES))
        return name
    import cloudpickle

    from ..benchmark import entrants

    (entrant,) = entrants.gather([name]).values()
    policy = entrants.load(entrant)
    if entrants.is_learner(policy):
        raise UsageError(f"--policy {name} owns its training loop: compare it with marfs bench.")
    cloudpickle.register_pickle_by_value(sys.modules[policy.__module__])  # for other processes
    return policy


def _check_name(flag: str, name: str, known: list[str]) -> None:
    if name not in known:
        near = get_close_matches(name.lower(), known)
        hint = f"Did you mean {' or '.join(near)}?" if near else f"Choose {', '.join(known)}."
        raise UsageError(f"Unknown {flag} {name!r}. {hint}")
