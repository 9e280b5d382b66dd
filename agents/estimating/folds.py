"""One outer fold: a search on its training rows, judged on its test rows."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from feature_env import Problem
from feature_env.arrays import Array, Indices, Mask
from feature_env.draws import Draw
from feature_env.judges import Judge
from feature_env.rewards import BUILT_IN
from feature_env.rewards.estimator import require_every_class
from feature_env.splits import Splitter

from ..searching import Settings, search
from ..training import Run, Watcher
from .intervals import marks

MAX_TRAIN_ROWS, MAX_TEST_ROWS = 30_000, 20_000  # the judge samples a taller table
_CURVE_POINTS = 6


@dataclass(frozen=True)
class Fold:
    """An outer split, the jackknife block of each row, and how to search the training rows."""

    train: Indices
    test: Indices
    blocks: Indices
    settings: Settings


@dataclass(frozen=True)
class Verdict:
    """A fold's subset, and the `marks` on `test` of it, of no features, and of each size."""

    subset: Mask
    test: Indices
    chosen: Array
    no_features: Array
    by_size: dict[int, Array]


def search_and_judge(
    problem: Problem, fold: Fold, sizes: list[int], watch: Watcher | None = None
) -> Verdict:
    """All that the search decides, the choice of a model included, rests on the training rows."""
    training = problem.take(fold.train)
    run = search(training, fold.settings, watch=watch)
    return judge_run(problem, fold, run, judging_model(training, fold.settings, run), sizes)


def judging_model(searched: Problem, settings: Settings, run: Run) -> Any:
    """The model that the search played for, unless that is too unsteady to judge with.

    The paper's network often learns nothing in its ten passes, and a custom reward has no model.
    """
    if hasattr(settings.reward, "fit"):
        return settings.reward
    if run.reward in BUILT_IN and run.reward != "mlp":
        return run.reward
    from feature_env.rewards.auto import choose_reward

    return choose_reward(searched, settings.seed, settings.n_jobs)


def curve_sizes(problem: Problem, run: Run) -> list[int]:
    """A few sizes from one feature to all of them, the chosen size among them."""
    steps = np.geomspace(max(1, problem.keep.sum()), problem.n_features, _CURVE_POINTS)
    return sorted({int(run.subset.sum()), *np.round(steps).astype(int).tolist()})


def judge_run(problem: Problem, fold: Fold, run: Run, model: Any, sizes: list[int]) -> Verdict:
    splitter, rng = Splitter(problem), np.random.default_rng(fold.settings.seed)
    train = splitter.sample(fold.train, MAX_TRAIN_ROWS / len(fold.train), rng)
    test = splitter.sample(fold.test, MAX_TEST_ROWS / len(fold.test), rng)
    rows = np.union1d(train, test)  # of a tall table, only these are turned into numbers
    judge = Judge(problem.take(rows), model, fold.settings.scoring)
    draw = Draw(rows.searchsorted(train), rows.searchsorted(test), int(rng.integers(2**31)))
    try:
        chosen = marks(judge.trial(run.subset, *draw).fit(), fold.blocks[test])
    except ValueError:
        if judge.scorer is not None:
            require_every_class(judge, draw)
        raise
    if judge.scorer is None and problem.n_classes:
        no_features = np.zeros(len(test), np.intp)  # any one answer scores 1 / classes
    else:
        no_features = marks(judge.trial(np.zeros_like(run.subset), *draw).fit())
    by_size = {int(run.subset.sum()): chosen}
    rank = np.argsort(run.order)
    for size in set(sizes) - set(by_size):
        with suppress(Exception):  # a user's estimator need not take every size
            by_size[size] = marks(judge.trial(rank < size, *draw).fit())
    return Verdict(run.subset, test, chosen, no_features, by_size)
