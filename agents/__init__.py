"""The players of marfs, and what runs them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .epsilon_greedy import EpsilonGreedy as EpsilonGreedy
    from .estimating import Estimate as Estimate
    from .estimating import estimate as estimate
    from .paper import PaperPolicy as PaperPolicy
    from .policy import Budget as Budget
    from .policy import Policy as Policy
    from .random_guide import RandomGuide as RandomGuide
    from .searching import Settings as Settings
    from .searching import search as search
    from .selector import FeatureSelector as FeatureSelector
    from .selector import NoSignalWarning as NoSignalWarning
    from .training import Interrupted as Interrupted
    from .training import Run as Run
    from .training import train as train
    from .updates import disagreement_update as disagreement_update

# Names load on first use, so that `marfs --help` does not wait for NumPy and scikit-learn.
_MODULE_OF = {
    "Budget": "policy",
    "EpsilonGreedy": "epsilon_greedy",
    "Estimate": "estimating",
    "FeatureSelector": "selector",
    "Interrupted": "training",
    "NoSignalWarning": "selector",
    "PaperPolicy": "paper",
    "Policy": "policy",
    "RandomGuide": "random_guide",
    "Run": "training",
    "Settings": "searching",
    "disagreement_update": "updates",
    "estimate": "estimating",
    "search": "searching",
    "train": "training",
}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)


def __dir__() -> list[str]:
    return __all__
