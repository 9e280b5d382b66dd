"""The two policies that any other should beat."""

import numpy as np

from feature_env import Problem
from feature_env.arrays import Floats, Mask


class AllFeatures:
    """No selection."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.everything = np.ones(problem.n_features, bool)

    def ask(self) -> None:
        return None

    def tell(self, masks: Mask, scores: Floats) -> None:
        """It never asks, so it is never told."""

    def subset(self) -> Mask:
        return self.everything


class RandomSearch:
    """Tosses a coin for each feature, and keeps the best subset that it has seen."""

    fresh_splits = False  # scores of different episodes are compared

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.n_features, self.rng = problem.n_features, rng
        self.best, self.best_score = rng.random(self.n_features) < 0.5, -np.inf

    def ask(self) -> Mask:
        return self.rng.random((2, self.n_features)) < 0.5

    def tell(self, masks: Mask, scores: Floats) -> None:
        if scores.max() > self.best_score:
            self.best, self.best_score = masks[scores.argmax()], scores.max()

    def subset(self) -> Mask:
        return self.best
