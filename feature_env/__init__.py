"""The world of marfs: what is chosen, and what a choice scores.

Importing it registers its environments with PettingZoo and Gymnasium.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

import gymnasium
import pettingzoo

if TYPE_CHECKING:
    from .game import BudgetSpent as BudgetSpent
    from .game import Game as Game
    from .lending import EnvMaker as EnvMaker
    from .making import aec_env as aec_env
    from .making import main_agents_env as main_agents_env
    from .making import parallel_env as parallel_env
    from .making import single_env as single_env
    from .problem import Problem as Problem

# Names load on first use, so that registering does not wait for pandas, scikit-learn and Numba.
_MODULE_OF = {
    "BudgetSpent": "game",
    "EnvMaker": "lending",
    "Game": "game",
    "Problem": "problem",
    "aec_env": "making",
    "main_agents_env": "making",
    "parallel_env": "making",
    "single_env": "making",
}
__all__ = list(_MODULE_OF)

# A change to the rewards or the observations takes a new version.
pettingzoo.register("parallel", "feature_env/FeatureSelection-v0", "feature_env:parallel_env")
pettingzoo.register("parallel", "feature_env/MainAgents-v0", "feature_env:main_agents_env")
pettingzoo.register("aec", "feature_env/FeatureSelection-v0", "feature_env:aec_env")
gymnasium.register("feature_env/FeatureSelection-v0", "feature_env:single_env")


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
