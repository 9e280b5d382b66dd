"""What every baseline promises, whatever the table, the rules and the budget."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from feature_agents.catalogue import POLICIES, find_policy
from feature_agents.policy import Budget
from feature_agents.training import train
from feature_env import Game, Problem, planted

BASELINES = [name for name, path in POLICIES.items() if path.startswith("baselines.")]
Q_LEARNERS = ["liu", "liu-autoencoder", "liu-graph", "fan"]
pytestmark = pytest.mark.parametrize("name", BASELINES)


class NoisySum:
    """A reward that fits nothing: the sum of the features' worths, plus noise."""

    name, max_rows, affordable = "sum", None, 100

    def __init__(self, worth):
        self.worth = worth

    def __call__(self, masks, draw):
        return masks @ self.worth + np.random.default_rng(draw.seed).normal(0, 0.01, len(masks))


def run(name, problem, reward="linear", seed=0, **limits):
    policy = find_policy(name)(problem, np.random.default_rng(seed))
    game = Game(problem, reward, fresh_splits=getattr(policy, "fresh_splits", True), n_jobs=1)
    return train(policy, game, Budget(**limits))


def is_legal(mask, problem):
    fits = problem.min_features <= mask.sum() <= problem.max_features
    return fits and mask[problem.keep].all()


@st.composite
def small_problems(draw):
    n = draw(st.integers(1, 6))
    fewest = draw(st.integers(1, n))
    most = draw(st.integers(fewest, n))
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    X = rng.normal(size=(12, n))
    X[:, 0] = draw(st.sampled_from([X[:, 0], 1.0, np.nan]))
    y = draw(st.sampled_from([np.arange(12) % 2, rng.normal(size=12)]))
    keep = range(draw(st.integers(0, most)))
    return Problem(X, y, keep=keep, min_features=fewest, max_features=most, cost=rng.random(n) / 9)


@settings(max_examples=10)
@given(
    problem=small_problems(),
    evaluations=st.none() | st.integers(1, 40),
    episodes=st.none() | st.integers(1, 12),
)
def test_it_keeps_the_rules_and_the_budget_at_every_moment(name, problem, evaluations, episodes):
    rng = np.random.default_rng(0)
    policy = find_policy(name)(problem, rng)
    policy.start(Budget(episodes, evaluations, affordable=40))
    asks = []
    while is_legal(policy.subset(), problem) and (masks := policy.ask()) is not None:
        assert masks[:, problem.keep].all()
        assert masks.sum(axis=1).max() <= problem.max_features
        asks.append(len(masks))
        policy.tell(masks, rng.normal(size=len(masks)))
    assert is_legal(policy.subset(), problem)
    assert np.array_equal(policy.probabilities() > 0.5, policy.subset())
    assert len(asks) <= (episodes or np.inf)
    assert sum(asks) <= (evaluations or (np.inf if episodes else 40))


def test_a_replay_of_the_scores_repeats_the_asks(name):
    problem = planted.needles(40, 6, 2).problem()
    first, second = (find_policy(name)(problem, np.random.default_rng(3)) for _ in range(2))
    log, noise = [], np.random.default_rng(0)
    for policy in (first, second):
        policy.start(Budget(evaluations=60))
    while (masks := first.ask()) is not None:
        log.append((masks.copy(), noise.normal(size=len(masks))))
        first.tell(*log[-1])
        first.subset(), first.probabilities()  # looking changes nothing
    assert log
    for masks, scores in log:
        assert np.array_equal(second.ask(), masks)
        second.tell(masks, scores)
    assert np.array_equal(first.subset(), second.subset())


def test_it_beats_a_random_subset_on_a_planted_problem(name):
    task = planted.needles(200, 20, 3, seed=1)
    result = run(name, task.problem(min_features=3, max_features=3), evaluations=200)
    # A random three hold two of the three needles 5% of the time, and all of them 0.1%.
    assert task.recovery(result.subset) >= (2 / 3 if name in Q_LEARNERS else 1)


@pytest.mark.parametrize("task", ["classification", "regression"])
def test_it_finds_a_category_and_a_group_with_gaps(name, task):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 5)), columns=["a", "b", "gappy", "partner", "kept"])
    X["colour"] = rng.choice(["red", "green", "blue", None], 150)
    y = X["gappy"] + 2 * X["colour"].isin(["red", "blue"])
    X.loc[::9, "gappy"] = np.nan
    problem = Problem(
        X,
        y if task == "regression" else y > 1,
        weights=rng.integers(0, 4, 150),
        feature_groups=[["gappy", "partner"]],
        keep=["kept"],
        max_features=3,
    )
    result = run(name, problem, evaluations=100)
    assert problem.names(result.subset) == ["gappy", "partner", "kept", "colour"]


def test_a_small_budget_on_a_wide_sparse_table_finds_the_signal(name):
    rng = np.random.default_rng(0)
    X = (rng.random((80, 300)) < 0.05).astype(float)
    y = np.arange(80) % 2
    X[:, 123] = y
    result = run(name, Problem(sparse.csr_array(X), y, max_features=4), evaluations=12)
    assert result.stopped == "finished"
    assert result.subset[123]


def test_it_avoids_a_feature_that_costs_more_than_it_gives(name):
    task = planted.needles(60, 5, 2, seed=2)
    dear, cheap = np.flatnonzero(task.relevant)
    cost = np.where(np.arange(5) == dear, 0.9, 0.05)
    result = run(name, task.problem(cost=cost), NoisySum(0.5 * task.relevant))
    assert result.subset[cheap]
    assert not result.subset[dear]
