"""The "trees" reward: a short run of histogram gradient boosting, compiled.

It is the algorithm of scikit-learn's `HistGradientBoosting`. On a few thousand rows that spends
most of its time in Python, and so cannot use a second core either.
"""

from .reward import TreesReward

__all__ = ["TreesReward"]
