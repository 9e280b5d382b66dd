"""The splits that keep the judging rows away from a search."""

import copy

import numpy as np

from feature_env import Problem
from feature_env.copies import Splits, copy_numbers
from feature_env.splits import Splitter

N_FOLDS = 5
HOLD_OUT_SHARE = 0.2
# One hold-out is precise enough from these counts up: of rows, of row groups if there are any,
# and of the rows of two classes.
MIN_ROWS, MIN_GROUPS, MIN_CLASS_ROWS = 5_000, 500, 250


def outer_splits(
    problem: Problem, given: Splits | None, needs_every_class: bool, rng: np.random.Generator
) -> tuple[Problem, Splits]:
    """Split the rows, unless splits are `given`, so that no group or copy lies on both sides.

    Returns:
        The problem with the row groups that were used, and its folds or its one hold-out.
    """
    copies = copy_numbers(problem)
    if copies is not None and problem.groups is None and not given:
        problem = copy.copy(problem)
        problem.groups, copies = copies, None
    splits = given or _own_splits(problem, needs_every_class, rng)
    if copies is not None:  # joining the groups that share a row could leave just one
        splits = [(train[~np.isin(copies[train], copies[test])], test) for train, test in splits]
    if not all(len(train) for train, _ in splits):
        raise ValueError("Every training row is a copy of a test row, so none can be held out.")
    for train, _ in splits:
        if problem.n_classes and len(present := np.unique(problem.y[train])) == 1:
            absent = problem.classes.tolist()[int(present[0] == 0)]
            unit = "rows" if problem.groups is None else "row groups"
            raise ValueError(f"Class {absent!r} is in too few {unit} for some to be held out.")
    return problem, splits


def _own_splits(problem: Problem, needs_every_class: bool, rng: np.random.Generator) -> Splits:
    splitter, n_folds = Splitter(problem), N_FOLDS
    units = np.arange(problem.n_rows) if problem.groups is None else problem.groups
    is_large = (
        problem.n_rows >= MIN_ROWS and int(np.count_nonzero(np.bincount(units))) >= MIN_GROUPS
    )
    if problem.n_classes:
        is_large &= bool((np.bincount(problem.y) >= MIN_CLASS_ROWS).sum() >= 2)
    if is_large:
        train, test = splitter.split(rng, test_share=HOLD_OUT_SHARE)
        return [(np.sort(train), np.sort(test))]
    if problem.n_classes and needs_every_class:
        held = np.unique(units * problem.n_classes + problem.y) % problem.n_classes
        n_folds = int(np.clip(np.bincount(held).min(), 2, N_FOLDS))
    return splitter.folds(rng, n_folds)
