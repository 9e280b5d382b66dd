"""One run: an entrant searches the training rows, and its answer is judged on the others."""

import copy
import random
import sys
import time
from contextlib import suppress
from typing import Any

import numpy as np

from feature_env import Game, Problem
from feature_env.arrays import Mask
from feature_env.judges import judge
from feature_env.splits import Splitter

from ..history import History
from ..policy import Budget
from ..searching import Settings, search
from ..training import answer
from .entrants import is_learner, load
from .jobs import Record
from .learners import run_learner
from .suites import Task

CURVE_SHARES = (1 / 32, 1 / 16, 1 / 8, 1 / 4, 1 / 2)  # of the budget; the answer itself follows


class Referee:
    """Holds the split of one task and seed, which is the same for every entrant."""

    def __init__(self, problem: Problem, task: Task, seed: int) -> None:
        self.problem, self.model, self.seed = problem, task.reward, seed
        rng = np.random.default_rng([seed, *b"held out"])
        self.train, self.test = Splitter(problem).split(rng, test_share=task.test_share)
        self._judged: dict[bytes, float] = {}

    def training_problem(self) -> Problem:
        """A copy that shares nothing with the referee's: neither rows nor rules."""
        return copy.deepcopy(self.problem.take(self.train))

    def held_out(self, subset: Mask) -> float:
        """Balanced accuracy or R² on the rows that no entrant can reach."""
        if (key := subset.tobytes()) not in self._judged:
            self._judged[key] = judge(
                self.problem, subset, self.train, self.test, self.model, seed=self.seed
            )
        return self._judged[key]

    def score(self, subset: Mask) -> float:
        """The held-out score, less the features' cost."""
        return self.held_out(subset) - float(subset @ self.problem.cost)


class Curve:
    """A watcher that notes a player's answer as each share of the budget is spent."""

    def __init__(self, problem: Problem, budget: int) -> None:
        self.problem = problem
        self.marks = [share * budget for share in CURVE_SHARES]
        self.points: list[tuple[int, Mask]] = []
        self._spent = 0

    def __call__(self, player: Any, history: History, *_: Any) -> None:
        self._spent += len(history.scores[-1])
        if passed := sum(self._spent >= mark for mark in self.marks[len(self.points) :]):
            with suppress(Exception):  # it has no answer yet: ask again after the next episode
                self.points += [(self._spent, answer(player, self.problem, history)[0])] * passed


def run_trial(problem: Problem, task: Task, seed: int, entrant: Any) -> Record:
    """Play one entrant on one task and seed."""
    referee = Referee(problem, task, seed)
    training, player = referee.training_problem(), load(entrant)
    settings = Settings(
        player, task.reward, budget=Budget(evaluations=task.evaluations), seed=seed, n_jobs=1
    )
    curve = Curve(problem, task.evaluations)
    # Compiling the reward is no entrant's doing, so it happens before the clock starts.
    Game(training, task.reward, n_jobs=1).evaluate([np.arange(problem.n_features) < 2])
    _seed_global_generators(seed)

    began, cpu_began = time.perf_counter(), time.process_time()
    if is_learner(player):
        subset, evaluations, stopped = run_learner(player, training, settings, curve)
    else:
        run = search(training, settings, watch=curve)
        subset, evaluations, stopped = run.subset, run.evaluations, run.stopped
    seconds, cpu_seconds = time.perf_counter() - began, time.process_time() - cpu_began

    if not problem.min_features <= subset.sum() <= problem.max_features:
        raise ValueError("The policy changed its problem's size limit.")
    points = curve.points + [(evaluations, subset)] * (len(CURVE_SHARES) + 1 - len(curve.points))
    return {
        "score": referee.score(subset),
        "held_out": referee.held_out(subset),
        "size": int(subset.sum()),
        "evaluations": evaluations,
        "seconds": seconds,
        "cpu_seconds": cpu_seconds,
        "stopped": stopped,
        "subset": np.flatnonzero(subset).tolist(),
        "curve": [[spent, referee.score(mask)] for spent, mask in points],
    }


def _seed_global_generators(seed: int) -> None:
    """So that an entrant which draws from them repeats too, on whichever worker it lands."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)
