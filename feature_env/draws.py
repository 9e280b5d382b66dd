"""The chance in an episode: which rows train, which rows score, and the model's seed."""

from typing import Any, NamedTuple

import numpy as np
from sklearn.model_selection import check_cv

from .arrays import Indices
from .problem import Problem
from .splits import Splitter


class Draw(NamedTuple):
    """What all the subsets of one episode share.

    The rows are in random order. While a split is kept, `train` is the same object in every
    draw, so a reward can cache what it builds from it. `seed` is below 2**31.
    """

    train: Indices
    test: Indices
    seed: int


class Draws:
    """A run's draws. Each depends on the run's seed and the episode's number alone.

    Args:
        fresh: split the rows anew in each episode, instead of keeping the first split.
        cv: a scikit-learn splitter, a number of folds or a list of splits. The episodes then
            take its splits in turn.
        max_rows: sample about this many rows of a taller table.
    """

    def __init__(
        self, problem: Problem, *, fresh: bool = False, cv: Any = None, max_rows: int | None = None
    ) -> None:
        self._splitter = Splitter(problem)
        self._fresh, self._max_rows = fresh, max_rows
        self._n_folds = int(cv) if isinstance(cv, int | np.integer) else 0
        if isinstance(cv, int | np.integer) and cv < 2:
            raise ValueError(f"cv must be at least 2 folds, not {cv}.")
        self._folds = [] if cv is None or self._n_folds else user_splits(problem, cv)
        self.reseed(0)

    def reseed(self, seed: int) -> None:
        self.seed = seed
        self._kept: tuple[Indices, Indices] | None = None
        self._first_model_seed = int(self.rng(0, "model").integers(2**31))
        if self._n_folds:
            self._folds = self._splitter.folds(self.rng(0, "folds"), self._n_folds)

    def rng(self, episode: int, purpose: str) -> np.random.Generator:
        """A generator for one purpose in one episode, independent of all others."""
        return np.random.default_rng([self.seed, episode, *purpose.encode()])

    def __call__(self, episode: int) -> Draw:
        model_seed = (self._first_model_seed + episode * 1_327_217_885) % 2**31
        if self._folds:
            return Draw(*self._fold(episode), model_seed)
        if self._fresh:
            return Draw(*self._split(episode), model_seed)
        self._kept = self._kept or self._split(0)
        return Draw(*self._kept, model_seed)

    def _split(self, episode: int) -> tuple[Indices, Indices]:
        return self._splitter.split(self.rng(episode, "split"), self._max_rows)

    def _fold(self, episode: int) -> tuple[Indices, Indices]:
        fold = self._folds[episode % len(self._folds)]
        share = 1.0 if self._max_rows is None else self._max_rows / sum(map(len, fold))
        rng = self.rng(episode, "split")
        train, test = (rng.permutation(self._splitter.sample(rows, share, rng)) for rows in fold)
        return train, test


def user_splits(problem: Problem, cv: Any) -> list[tuple[Indices, Indices]]:
    """The splits of a user's splitter or list, checked against the problem's row groups."""
    splitter = check_cv(cv)
    takes_groups = "groups" in splitter.get_metadata_routing().consumes("split", ["groups"])
    is_foreign = not type(splitter).__module__.startswith("sklearn.")
    groups = problem.groups if takes_groups or is_foreign else None
    rows = np.arange(problem.n_rows)
    splits = [(rows[train], rows[test]) for train, test in splitter.split(rows, problem.y, groups)]
    if not splits or not all(len(train) and len(test) for train, test in splits):
        raise ValueError("cv must give at least one split, with rows on both sides.")
    if (groups := problem.groups) is not None and any(
        np.isin(groups[test], groups[train]).any() for train, test in splits
    ):
        raise ValueError(
            "cv puts rows of one group on both sides of a split. "
            "Pass a splitter that respects groups, such as GroupKFold, or a number of folds."
        )
    return splits
