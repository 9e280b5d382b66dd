"""Rewards: what a subset of features scores on a draw."""

from importlib import import_module
from typing import Any

from ..problem import Problem
from .protocol import Reward

__all__ = ["BUILT_IN", "Reward", "make_reward"]

# Each lives in the module of its name, which is imported when it is first used.
BUILT_IN = {
    "mlp": "MlpReward",
    "linear": "LinearReward",
    "knn": "KnnReward",
    "trees": "TreesReward",
}


def make_reward(
    reward: Any, problem: Problem, *, scoring: Any = None, seed: int = 0, n_jobs: int | None = None
) -> Reward:
    """Build a reward from "auto", a built-in name or a scikit-learn estimator.

    With `scoring`, a built-in name stands for the scikit-learn model of the same kind.
    """
    if isinstance(reward, Reward):
        return reward
    if isinstance(reward, str):
        if reward == "auto":
            from .auto import choose_reward

            reward = choose_reward(problem, seed, n_jobs)
        if reward not in BUILT_IN:
            raise ValueError(f"Unknown reward {reward!r}. Choose auto, {', '.join(BUILT_IN)}.")
        if scoring is None:
            module = import_module(f".{reward}", __name__)
            built_in: Reward = getattr(module, BUILT_IN[reward])(problem, n_jobs)
            return built_in
    from .estimator import EstimatorReward

    return EstimatorReward(problem, reward, scoring, n_jobs)
