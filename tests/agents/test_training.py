import pickle
import weakref
from types import SimpleNamespace

import numpy as np
import pytest

from feature_agents import Budget, Interrupted, Settings, search, train, training
from feature_env import Game, Problem

PROBLEM = Problem(np.zeros((10, 8)), np.arange(10) % 2)


class ShareSelected:
    name, max_rows, affordable = "share", None, 77

    def __call__(self, masks, draw):
        return masks.mean(axis=1)


class Growing:
    """Episode t plays the first t + 1 features against no features."""

    guided, epsilon = True, 0.25

    def __init__(self):
        self.told = 0

    def start(self, budget):
        self.budget = budget

    def ask(self):
        return None if self.told == 8 else [np.arange(8) <= self.told, np.zeros(8, bool)]

    def tell(self, masks, scores):
        self.told += 1

    def subset(self):
        return np.arange(8) < self.told


def run_with(budget=None, policy=None, **options):
    return train(policy or Growing(), Game(PROBLEM, ShareSelected()), budget, **options)


@pytest.mark.parametrize(
    ("budget", "stopped", "episodes"),
    [
        (Budget(), "finished", 8),
        (Budget(episodes=3), "episodes", 3),
        (Budget(evaluations=9), "evaluations", 4),
        (Budget(target_score=0.6), "target", 5),
        (Budget(episodes=2, target_score=0.6), "episodes", 2),
    ],
)
def test_a_run_stops_at_its_first_limit(budget, stopped, episodes):
    run = run_with(budget)
    assert (run.stopped, len(run.history), run.evaluations) == (stopped, episodes, 2 * episodes)
    assert run.subset.sum() == episodes


def test_a_run_stops_when_its_time_is_up(monkeypatch):
    policy = Growing()
    monkeypatch.setattr(training, "time", SimpleNamespace(perf_counter=lambda: 10 * policy.told))
    run = run_with(Budget(seconds=25), policy)
    assert (run.stopped, len(run.history), run.seconds) == ("time", 3, 30)


def test_the_history_holds_each_episode():
    frame = run_with(Budget(episodes=2)).history.to_frame()
    assert frame.to_dict("list") == {
        "R_m": [0.125, 0.25],
        "R_g": [0, 0],
        "R_t": [0.125, 0.25],
        "size": [1, 2],
        "epsilon": [0.25, 0.25],
        "evaluations": [2, 4],
    }


def test_the_policy_learns_its_budget_and_the_watcher_sees_each_episode():
    policy, seen = Growing(), []
    run_with(Budget(episodes=3), policy, watch=lambda _, history, __: seen.append(len(history)))
    assert policy.budget == Budget(episodes=3, affordable=77)
    assert seen == [1, 2, 3]


def test_the_answer_has_a_legal_size():
    small = Problem(PROBLEM.X, PROBLEM.y, max_features=3, keep=[7])
    run = train(Growing(), Game(small, ShareSelected()), Budget(episodes=5))
    assert run.subset.sum() == 3
    assert run.subset[7]
    assert run.subset[run.order[:3]].all()


def press_ctrl_c(*arguments):
    raise KeyboardInterrupt


def test_ctrl_c_carries_the_answer_so_far():
    with pytest.raises(Interrupted) as caught:
        run_with(watch=press_ctrl_c)
    run = pickle.loads(pickle.dumps(caught.value)).run
    assert (run.stopped, np.flatnonzero(run.subset).tolist()) == ("interrupted", [0])


def test_ctrl_c_stays_ctrl_c_if_the_policy_has_no_answer_yet():
    with pytest.raises(KeyboardInterrupt) as caught:
        run_with(policy=SimpleNamespace(ask=press_ctrl_c, subset=lambda: None))
    assert not isinstance(caught.value, Interrupted)


def test_a_search_that_is_cut_short_lets_go_of_a_large_table():
    table = np.random.default_rng(0).random((50_000, 50), np.float32)
    problem = Problem(table, table[:, 0] > 0.5)
    reference = weakref.ref(problem)
    run = search(problem, Settings(reward="linear", budget=Budget(seconds=1e-6)))
    del problem
    assert run.stopped == "time"
    assert reference() is None
