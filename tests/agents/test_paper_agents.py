import os
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer

from feature_agents.epsilon_greedy import EpsilonGreedy
from feature_agents.paper import EveryoneLearnsPolicy, NoGuidePolicy, PaperPolicy
from feature_agents.policy import Budget
from feature_agents.random_guide import RandomGuide
from feature_agents.searching import Settings, search
from feature_env import Game, Problem
from feature_env.rewards.mlp.foresight import Foresight

START = [[0.50, 0.02], [0.01, 0.04], [0.030, 0.029], [0.020, 0.021]]
# Two episodes: the main agents' actions, the guides', R_m and R_g.
EPISODES = [([1, 1, 0, 0], [0, 1, 1, 0], 0.6, 0.9), ([0, 1, 1, 0], [0, 0, 1, 1], 0.8, 0.6)]


def make(kind, n_features=4, **options):
    return kind(SimpleNamespace(n_features=n_features), np.random.default_rng(0), **options)


def played(kind):
    policy = make(kind)
    policy.main.q[:] = START
    asked = 1 + policy.guided
    for main, guide, R_m, R_g in EPISODES:
        policy.tell(np.array([main, guide][:asked], bool), np.array([R_m, R_g][:asked]))
    return policy


def test_only_agents_that_disagree_learn():
    # α R_t is -0.003 for agents 0 and 2, then +0.002 for agents 1 and 3.
    policy = played(PaperPolicy)
    assert_allclose(policy.main.q, [[0.50, 0.017], [0.01, 0.042], [0.027, 0.029], [0.022, 0.021]])
    assert policy.subset().tolist() == [False, True, True, False]
    assert policy.epsilon == pytest.approx(0.5 * 0.99995**2, abs=1e-12)


def test_everyone_learns_ablation():
    # Every agent adds -0.003 to its first action, and +0.002 to its second.
    expected = [[0.502, 0.017], [0.01, 0.039], [0.027, 0.031], [0.019, 0.021]]
    assert_allclose(played(EveryoneLearnsPolicy).main.q, expected)


def test_no_guide_ablation():
    # Every agent adds α R_m: 0.006 to its first action, and 0.008 to its second.
    policy = played(NoGuidePolicy)
    assert_allclose(policy.main.q, [[0.508, 0.026], [0.01, 0.054], [0.036, 0.037], [0.034, 0.021]])
    assert policy.ask().shape == (1, 4)
    assert policy.epsilon == pytest.approx(0.5 * 0.99995**2, abs=1e-12)


def test_q_values_start_as_in_section_4_2():
    q = make(PaperPolicy, 20_000).main.q
    assert_allclose(np.quantile(q / [1, 0.05], [0, 0.5, 1], axis=0).T, [[0, 0.5, 1]] * 2, atol=0.02)


@pytest.mark.parametrize("epsilon", [0, 0.3, 1])
def test_equation_1(epsilon):
    agents = EpsilonGreedy(3, np.random.default_rng(0), epsilon)
    agents.q[:] = [[1, 0], [0, 1], [0.5, 0.5]]  # a tie selects
    shares = np.mean([agents.act() for _ in range(5000)], axis=0)
    assert_allclose(shares, [epsilon / 2, 1 - epsilon / 2, 1 - epsilon / 2], atol=0.02)


@pytest.mark.parametrize(
    ("budget", "decay"),
    [(Budget(10_000), 0.99995), (Budget(1_000), 0.9995), (Budget(evaluations=2_000), 0.9995)],
)
def test_decay_follows_the_length_of_the_run_unless_given(budget, decay):
    free, fixed = make(PaperPolicy), make(PaperPolicy, decay=0.9)
    free.start(budget)
    fixed.start(budget)
    assert (free.main.decay, fixed.main.decay) == (pytest.approx(decay, abs=1e-12), 0.9)


def test_guides_toss_fair_coins_whether_foreseen_or_not():
    plain, seer = (RandomGuide(50, np.random.default_rng(0)) for _ in range(2))
    actions = [plain.act() for _ in range(400)]
    assert np.mean(actions) == pytest.approx(0.5, abs=0.01)
    assert_array_equal(seer.foresee(7), actions[:7])
    assert_array_equal(seer.foresee(3), actions[:3])
    assert_array_equal([seer.act() for _ in range(400)], actions)


@pytest.fixture(scope="module")
def problem():
    return Problem(*load_breast_cancer(return_X_y=True), keep=[3])


def test_same_run_on_one_thread_or_two(problem, monkeypatch):
    foreseen, scores = [], Foresight.scores
    monkeypatch.setattr(Foresight, "scores", lambda *args: foreseen.append(1) or scores(*args))
    one, two = (search(problem, Settings("paper", budget=Budget(600), n_jobs=n)) for n in (1, 2))
    assert_array_equal(one.history.scores, two.history.scores)
    assert_array_equal(one.subset, two.subset)
    assert len(foreseen) == 598


@pytest.mark.parametrize("upset", ["other masks", "restart", "fork"])
def test_wrong_foresight_changes_no_score(problem, upset, monkeypatch):
    policy, games = make(PaperPolicy, 30), [Game(problem, n_jobs=n) for n in (1, 2)]
    for episode in range(12):
        masks = policy.ask()
        if episode == 5 and upset == "other masks":
            masks = ~masks
        if episode == 5 and upset == "restart":
            for game in games:
                game.restart(1)
        if episode == 5 and upset == "fork":
            monkeypatch.setattr(os, "getpid", lambda: -1)
        assert_array_equal(*(game.evaluate(masks) for game in games))
        games[1].reward.foresee(policy.foresee, games[1].draws, games[1].episode)
