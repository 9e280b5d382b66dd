"""The searches on scores that the table does not give away, so that relevance cannot help."""

import numpy as np
import pytest
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression

from feature_agents.catalogue import find_policy
from feature_agents.planning.allowance import Allowance
from feature_agents.planning.racing import race
from feature_agents.policy import Budget
from feature_env import planted


def play(name, problem, score, evaluations, seed=0):
    policy = find_policy(name)(problem, np.random.default_rng(seed))
    policy.start(Budget(evaluations=evaluations))
    while (masks := policy.ask()) is not None:
        policy.tell(masks, score(masks))
    return policy


def hidden_score(n_features, noise=0.01):
    worth = np.where(np.arange(n_features) < 4, 0.2, -0.03)
    rng = np.random.default_rng(0)
    return lambda masks: masks @ worth + rng.normal(0, noise, len(masks))


@pytest.mark.parametrize("name", ["genetic", "forward", "backward", "rasoul", "fard"])
@pytest.mark.parametrize("limit", [None, 4])
def test_it_finds_the_best_subset_from_scores_alone(name, limit):
    problem = planted.pure_noise(20, 40).problem(max_features=limit)
    policy = play(name, problem, hidden_score(40), 1_000)
    assert np.flatnonzero(policy.subset()).tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("name", ["liu", "liu-autoencoder", "liu-graph", "fan"])
def test_q_learners_beat_nearly_every_random_subset_from_scores_alone(name):
    score = hidden_score(16, noise=0)
    policy = play(name, planted.pure_noise(20, 16).problem(), score, 200)
    random_scores = score(np.random.default_rng(1).random((1_000, 16)) < 0.5)
    assert score(policy.subset()[None])[0] > np.quantile(random_scores, 0.95)


@pytest.mark.parametrize("direction", ["forward", "backward"])
def test_with_enough_budget_the_path_is_scikit_learns(direction):
    rng = np.random.default_rng(4)
    X = rng.normal(size=(60, 6)) @ rng.normal(size=(6, 6))
    y = X @ rng.normal(size=6) + rng.normal(size=60)
    train, test = np.arange(40), np.arange(40, 60)

    def r2(mask):
        if not mask.any():
            return 0.0
        return LinearRegression().fit(X[train][:, mask], y[train]).score(X[test][:, mask], y[test])

    rules = {"min_features": 3, "max_features": 3} if direction == "forward" else {}
    problem = planted.Planted(X, y, np.zeros(6)).problem(**rules)
    ours = play(direction, problem, lambda masks: np.array([r2(mask) for mask in masks]), 2_000)
    theirs = SequentialFeatureSelector(
        LinearRegression(), n_features_to_select=3, direction=direction, cv=[(train, test)]
    )
    assert sorted(ours.order[:3]) == theirs.fit(X, y).get_support(indices=True).tolist()


def test_backward_keeps_a_pair_that_is_worthless_apart():
    def score(masks):
        return (masks[:, 3] & masks[:, 7]) - 0.01 * masks.sum(axis=1)

    policy = play("backward", planted.pure_noise(20, 30).problem(), score, 400)
    assert np.flatnonzero(policy.subset()).tolist() == [3, 7]


def test_a_race_is_not_fooled_by_an_easy_draw():
    masks, worth = np.eye(9, dtype=bool), np.arange(9.0)
    steps = race(np.zeros(9, bool), masks, Allowance(100, 100, batch=4), rounds=1)
    asked = next(steps)
    for ease in (50, 20):
        asked = steps.send(asked @ worth + ease)
    with pytest.raises(StopIteration) as end:
        steps.send(asked @ worth)
    standing, gains = end.value.value
    assert standing[0] == 8
    assert gains.tolist() == worth.tolist()


def test_temporal_difference_worked_out_by_hand():
    policy = find_policy("rasoul")(planted.pure_noise(20, 3).problem(), np.random.default_rng(0))
    policy.ask()
    policy.learn(frozenset({0}), 1, 0.4)
    policy.learn(frozenset(), 0, 0.2)
    policy.learn(frozenset(), 1, 0.0)
    assert policy.value[frozenset({0})] == pytest.approx(0.2)
    assert policy.value[frozenset()] == pytest.approx(0.5 * (0.2 + 0.99 * 0.2) / 2)
    assert policy.average.tolist() == pytest.approx([0.2, 0.2, 0])
