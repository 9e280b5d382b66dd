import time
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from feature_agents.benchmark import SUITES, Task, benchmark
from feature_agents.benchmark.trial import Referee
from feature_agents.floor import RandomSearch
from feature_agents.paper import PaperPolicy
from feature_env import planted
from feature_env.datasets import Dataset
from feature_env.judges import judge

pytestmark = pytest.mark.usefixtures("in_process")


def answering(subset):
    """A policy that asks for nothing and answers `subset`."""

    class Fixed:
        def __init__(self, problem, rng):
            pass

        def ask(self):
            return None

        def subset(self):
            return subset

    return Fixed


def only_run(policy, task):
    return benchmark(policy, [task], seeds=1).runs[0]


def test_the_budget_is_the_same_with_and_without_a_guide(task):
    runs = benchmark(["paper", "no-guide", "random", "all"], [task], seeds=1).runs
    assert [run["evaluations"] for run in runs] == [64, 64, 64, 0]
    assert [run["curve"][-1] for run in runs] == [[r["evaluations"], r["score"]] for r in runs]
    assert [spent for spent, _ in runs[0]["curve"]] == [2, 4, 8, 16, 32, 64]


def test_every_policy_sees_the_same_rows_and_never_the_judging_ones(task):
    seen = []

    class Spy(RandomSearch):
        def __init__(self, problem, rng):
            super().__init__(problem, rng)
            seen.append((problem.X[:, 0].tolist(), rng.random()))
            assert problem.X.base is None or problem.X.base.size == problem.X.size

    runs = benchmark({"one": Spy, "other": Spy}, [task], seeds=2).runs
    assert seen[0] == seen[1] != seen[2] == seen[3]
    problem = task.load()[0]
    referee = Referee(problem, task, 0)
    assert len(referee.test) == 90
    assert not set(problem.X[referee.test, 0]) & set(seen[0][0])
    subset = np.isin(np.arange(12), runs[0]["subset"])
    assert runs[0]["score"] == judge(problem, subset, referee.train, referee.test, "linear")


def test_a_search_on_noise_scores_chance():
    noise = Task("noise", planted.pure_noise(1_000, 60), max_features=5, test_share=0.96)
    assert only_run("random", noise)["score"] == pytest.approx(0.5, abs=0.05)


def test_row_groups_and_copies_of_a_row_stay_on_one_side(task):
    X, y = (np.repeat(values, 2, axis=0) for values in (task.table.X, task.table.y))
    groups = np.arange(600) // 20
    for table, unit in [(Dataset(X, y), 0), (Dataset(X, y, groups), "groups")]:
        problem = replace(task, table=table).load()[0]
        referee = Referee(problem, task, 0)
        units = problem.groups if unit else problem.X[:, 0]
        assert not set(units[referee.train]) & set(units[referee.test])


def test_keeping_everything_does_not_win(task):
    assert only_run("all", task)["size"] == 3
    priced = replace(task, max_features=None, cost=0.01)
    everything, best = (only_run(p, priced) for p in ("all", answering(task.table.answer)))
    assert everything["size"] == 12
    assert everything["score"] == pytest.approx(everything["held_out"] - 0.12)
    assert everything["normalised"] < best["normalised"] == 1
    assert (everything["recovery"], best["recovery"]) == (pytest.approx(4 / 14), 1)
    with pytest.raises(ValueError, match="needs max_features or a cost"):
        replace(task, max_features=None)


def test_a_policy_cannot_change_the_rules(task):
    class Meddler(answering(np.ones(12, bool))):
        def __init__(self, problem, rng):
            problem.max_features, problem.cost[:], problem.X[:] = 12, 0, 0

    assert "size limit" in only_run(Meddler, task)["error"]
    priced = replace(task, max_features=None, cost=0.01)
    runs = benchmark([Meddler, "all"], [priced], seeds=1).runs
    assert runs[0]["score"] == runs[1]["score"] == pytest.approx(runs[1]["held_out"] - 0.12)


def test_work_outside_the_game_shows_in_the_seconds(task):
    class Slow(answering(task.table.answer)):
        def __init__(self, problem, rng):
            time.sleep(0.05)

    assert only_run(Slow, task)["seconds"] >= 0.05


@pytest.mark.parametrize(
    "nonsense", [None, "x0", [0, 1], np.full(12, 0.5), np.full(12, np.nan), np.ones((2, 12), bool)]
)
def test_nonsense_fails_with_a_reason(task, nonsense):
    run = only_run(answering(nonsense), task)
    assert (run["status"], run["score"]) == ("failed", None)
    assert "12 booleans" in run["error"] or "only 0 and 1" in run["error"]


def test_a_policy_with_arguments_is_a_policy(task):
    run = only_run(partial(PaperPolicy, alpha=0.1), task)
    assert (run["policy"], run["evaluations"]) == ("PaperPolicy", 64)


def test_a_learner_gets_its_own_answer_and_a_fresh_game(task):
    def train(make_env):
        assert (make_env.evaluations_left, make_env.problem.n_rows) == (64, 210)
        env = make_env()
        env.reset()
        env.step(dict.fromkeys(env.agents, 1))
        return task.table.answer.astype(np.float32)

    runs = benchmark(train, [task], seeds=2).runs
    assert [(r["evaluations"], r["recovery"], r["stopped"]) for r in runs] == 2 * [
        (2, 1, "finished")
    ]
    assert "12 booleans" in only_run(lambda make_env: None, task)["error"]


def test_a_learner_that_runs_into_the_budget_gets_its_best_subset(task):
    def train(make_env):
        for step in range(1_000):
            env = make_env("single")  # a new environment brings no new budget
            env.reset(seed=step)
            env.step(task.table.answer if step == 20 else np.eye(12, dtype=int)[step % 12])

    run = only_run(train, task)
    assert (run["evaluations"], run["stopped"], run["recovery"]) == (64, "evaluations", 1)
    assert run["curve"][0][1] < run["curve"][4][1] == run["score"]


def test_global_generators_are_seeded(task):
    def train(make_env):
        return np.random.random(12) < 0.3  # noqa: NPY002

    runs = benchmark({"one": train, "again": train}, [task], seeds=2).runs
    assert runs[0]["subset"] == runs[1]["subset"] != runs[2]["subset"]


def test_the_suites():
    names = {suite: [task.name for task in tasks] for suite, tasks in SUITES.items()}
    assert names["paper"] == ["wdbc", "covertype", "spambase", "coil2000", "musk2", "colon"]
    assert set(names["quick"]) < set(planted.TASKS) < set(names["full"])
    with pytest.raises(ValueError, match="no task 'wdbc'"):
        benchmark("all", tasks=["wdbc"])
    with pytest.raises(ValueError, match="no suite 'fast'"):
        benchmark("all", "fast")
    with pytest.raises(ValueError, match="evaluations must be"):
        benchmark("all", evaluations=0)


def test_a_tall_table_is_sampled(task):
    assert replace(task, max_rows=150).load()[0].n_rows == 150
