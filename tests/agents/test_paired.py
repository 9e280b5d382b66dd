import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from sklearn.linear_model import LinearRegression

from feature_agents import Budget, Settings, search
from feature_agents.paired import PairedLearner
from feature_env import Problem, planted


def chosen(problem, **settings):
    return np.flatnonzero(search(problem, Settings(**settings)).subset).tolist()


def test_main_and_guide_are_mirror_images():
    p = np.array([0.2, 0.5, 0.9])
    masks = PairedLearner(logit(p), np.random.default_rng(0)).act(5_000)
    main, guide = masks[0::2], masks[1::2]
    np.testing.assert_allclose([main.mean(axis=0), guide.mean(axis=0)], [p, p], atol=0.02)
    np.testing.assert_allclose((main != guide).mean(axis=0), [0.4, 1, 0.2], atol=0.02)


def test_only_agents_that_disagree_learn():
    learner = PairedLearner(np.zeros(4), np.random.default_rng(0), rate=0.5)
    learner.learn(np.array([[1, 1, 0, 0], [1, 0, 1, 0]], bool), np.array([0.9, 0.7]))
    np.testing.assert_allclose(learner.theta, [0, 0.5, -0.5, 0])


def test_the_learner_finds_needles_from_noisy_scores_alone():
    rng = np.random.default_rng(0)
    learner = PairedLearner(np.full(200, -3.0), rng, sizes=(10, 10))
    for _ in range(600):
        masks = learner.act(4)
        learner.learn(masks, masks[:, :10].sum(axis=1) + rng.normal(size=8))
    assert learner.greedy()[:10].all()


def test_the_defaults_recover_ten_features_among_two_thousand():
    table = planted.needles(1_000, 2_000, 10, seed=3)
    assert table.recovery(search(table.problem(), Settings()).subset) >= 0.9


def test_the_defaults_find_an_xor_among_noise():
    X = np.random.default_rng(0).normal(size=(400, 52))
    assert chosen(Problem(X, (X[:, 7] > 0) ^ (X[:, 30] > 0))) == [7, 30]


def test_the_game_overrules_the_screens():
    class Secret:
        name, max_rows, affordable = "secret", None, 3_000

        def __call__(self, masks, draw):
            return masks[:, [5, 17, 40]].sum(axis=1) / 4

    noise = planted.pure_noise(1_000, 60, seed=0)
    assert chosen(noise.problem(), reward=Secret()) == [5, 17, 40]


def test_copies_of_a_feature_are_not_kept():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1_000, 10))
    y = X[:, 0] + X[:, 1] + 0.5 * rng.normal(size=1_000)
    assert sorted(np.mod(chosen(Problem(np.hstack([X, X]), y), reward="linear"), 10)) == [0, 1]


def test_many_weak_features_stay_when_together_they_matter():
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    X = rng.normal(size=(600, 100)) + 0.2 * y[:, None]
    assert len(chosen(Problem(X, y), reward="linear")) > 50


@pytest.mark.parametrize("unit", [1e-4, 1e4])
def test_the_units_of_a_scorer_do_not_matter(unit):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8))
    y = unit * (X[:, 2] + X[:, 5] + 0.5 * rng.normal(size=300))
    settings = {"reward": LinearRegression(), "scoring": "neg_mean_squared_error"}
    assert chosen(Problem(X, y), **settings) == [2, 5]


def test_it_stops_early_when_its_choice_has_settled():
    table = planted.needles(1_000, 30, 3, seed=0)
    run = search(table.problem(), Settings(reward="linear", budget=Budget(evaluations=20_000)))
    assert run.stopped == "finished"
    assert run.evaluations < 15_000
    assert ((run.probabilities > 0.5) == run.subset).all()


@given(
    st.integers(1, 12),
    st.integers(1, 12),
    st.integers(0, 3),
    st.booleans(),
    st.sampled_from(["episodes", "evaluations"]),
    st.integers(1, 120),
)
def test_any_limits_and_budget_give_a_legal_answer(n, size, extra, keeps, unit, amount):
    X = np.random.default_rng(n).normal(size=(30, n))
    size = min(size, n)
    limits = {"min_features": size, "max_features": size + extra, "keep": [n - 1] * keeps}
    run = search(
        Problem(X, X[:, 0] > 0, **limits),
        Settings(reward="linear", budget=Budget(**{unit: amount})),
    )
    assert size <= run.subset.sum() <= size + extra
    assert run.subset[-1] or not keeps
    assert sorted(run.order) == list(range(n))
