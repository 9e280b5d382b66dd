"""Read `FeatureSelector`'s arguments, and name the one that cannot be met."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier, is_regressor
from sklearn.metrics import get_scorer
from sklearn.utils import check_random_state

from feature_env import Problem
from feature_env.validation import Task

_TASK_OF_METRICS: dict[str, Task] = {
    "sklearn.metrics._classification": "classification",
    "sklearn.metrics._ranking": "classification",
    "sklearn.metrics._regression": "regression",
}


def chosen_reward(estimator: Any, reward: Any) -> Any:
    if estimator is None:
        return reward
    if not (isinstance(reward, str) and reward == "auto"):
        raise ValueError(f"Pass either an estimator or reward={reward!r}, not both.")
    return estimator


def implied_task(reward: Any, scoring: Any) -> Task | None:
    """The task that an estimator or a scorer is made for; None leaves it to the target."""
    if hasattr(reward, "__sklearn_tags__") and not isinstance(reward, type):
        if is_classifier(reward):
            return "classification"
        if is_regressor(reward):
            return "regression"
    scorer = get_scorer(scoring) if isinstance(scoring, str) else scoring
    return _TASK_OF_METRICS.get(getattr(getattr(scorer, "_score_func", None), "__module__", ""))


def size_limits(problem: Problem, wanted: Any, at_most: Any) -> tuple[int, int | None]:
    """`n_features_to_select` and `max_features` as the smallest and largest size of an answer."""
    largest = None if at_most is None else _count(at_most, "max_features", problem)
    if wanted is None or (isinstance(wanted, str) and wanted == "auto"):
        return 1, largest
    size = _count(wanted, "n_features_to_select", problem)
    if size > problem.n_features:
        raise ValueError(
            f"n_features_to_select={wanted}, but X has only {problem.n_features} feature(s)."
        )
    if largest is not None and size > largest:
        raise ValueError(f"n_features_to_select={wanted} is more than max_features={at_most}.")
    return size, size


def _count(value: Any, name: str, problem: Problem) -> int:
    if isinstance(value, Integral) and not isinstance(value, bool) and int(value) >= 1:
        count = int(value)
    elif isinstance(value, Real) and not isinstance(value, Integral) and 0 < float(value) <= 1:
        count = max(1, int(float(value) * problem.n_features + 1e-9))
    else:
        raise ValueError(
            f"{name} must be a count from 1 up or a fraction in (0, 1], not {value!r}."
        )
    if (kept := problem.keep.sum()) > count:
        raise ValueError(f"keep holds {kept} features, which is more than {name}={value}.")
    return count


def run_seed(random_state: Any, is_checkpointed: bool) -> int:
    """The run's seed. A checkpointed run must be repeatable to be resumed, so None is 0 there."""
    if random_state is None and is_checkpointed:
        return 0
    if isinstance(random_state, Integral):
        if int(random_state) < 0:
            raise ValueError(f"random_state must not be negative, but is {random_state}.")
        return int(random_state)
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**31))
    return int(check_random_state(random_state).randint(2**31 - 1))
