"""The world of marfs: what is chosen, and what a choice scores."""

from .game import BudgetSpent, Game
from .problem import Problem

__all__ = ["BudgetSpent", "Game", "Problem"]
