import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from feature_env import Game, Problem
from feature_env.rewards import blocks

rng = np.random.default_rng(0)
X = rng.normal(size=(300, 8)) @ (np.eye(8) + 0.2)
SIGNAL = X[:, 0] - X[:, 1] + 0.3 * rng.normal(size=300)
TARGETS = {"two": SIGNAL > 0.8, "many": np.digitize(SIGNAL, [-1, 0, 1.5]), "number": SIGNAL}
MASKS = np.arange(8) < np.array([[0], [1], [2], [8]])
REWARDS = ["linear", "knn", "trees"]


def reference(name, y, mask, draw):
    """The documented score, from scikit-learn's own model."""
    train, test, _ = draw
    if y.dtype == float:
        model = Ridge() if name == "linear" else KNeighborsRegressor()
        truth, weights = y[:, None], np.ones(len(test))
    else:
        model = LogisticRegression(tol=1e-8) if name == "linear" else KNeighborsClassifier()
        truth, weights = y[:, None] == np.unique(y), 1 / np.bincount(y[test])[y[test] * 1]
    fitted = make_pipeline(StandardScaler(), model).fit(X[train][:, mask], y[train])
    predict = fitted.predict if y.dtype == float else fitted.predict_proba
    errors = [
        ((guess - truth[test]) ** 2).sum(axis=1) @ weights
        for guess in (predict(X[test][:, mask]).reshape(len(test), -1), truth[train].mean(axis=0))
    ]
    return 1 - errors[0] / errors[1]


@pytest.mark.parametrize("name", ["linear", "knn"])
@pytest.mark.parametrize("task", TARGETS)
@given(st.lists(st.booleans(), min_size=8, max_size=8).filter(any), st.integers(0, 99))
def test_a_kernel_scores_what_scikit_learn_scores(name, task, mask, seed):
    game = Game(Problem(X, TARGETS[task]), name, seed=seed)
    expected = reference(name, TARGETS[task], np.array(mask), game.draws(0))
    assert game.evaluate([mask])[0] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("name", REWARDS)
@pytest.mark.parametrize("task", TARGETS)
def test_nothing_scores_zero_and_the_signal_scores_well(name, task):
    nothing, half, whole, _ = Game(Problem(X, TARGETS[task]), name).evaluate(MASKS)
    assert nothing == 0
    assert half + 0.15 < whole <= 1


@pytest.mark.parametrize("name", REWARDS)
def test_a_score_depends_on_neither_threads_nor_its_batch(name, monkeypatch):
    monkeypatch.setattr(blocks, "_WORK_WORTH_A_THREAD", 0)
    problem = Problem(X, TARGETS["two"])
    together = pickle.loads(pickle.dumps(Game(problem, name, n_jobs=2))).evaluate(MASKS)
    assert together.tolist() == [Game(problem, name, n_jobs=1).evaluate([m])[0] for m in MASKS]


@pytest.mark.parametrize("name", REWARDS)
def test_categories_and_gaps_carry_signal(name):
    y = TARGETS["two"]
    table = pd.DataFrame(
        {
            "kind": np.where(y, "b", np.where(X[:, 5] > 0, "a", "c")),
            "gap": np.where(y, np.nan, X[:, 6]),
            "constant": 1.0,
            "empty": np.nan,
        }
    )
    scores = Game(Problem(table, y), name).evaluate(np.eye(4))
    assert (scores[:2] > 0.8).all()
    assert (scores[2:] < 0.3).all()


@pytest.mark.parametrize("name", REWARDS)
def test_weights_count_in_fitting_and_scoring(name):
    trusted = np.arange(300) % 3 == 0
    y = np.where(trusted, X[:, 0], X[:, 1])
    weighted = Problem(X, y, weights=np.where(trusted, 1, 1e-4))
    assert Game(weighted, name).evaluate(np.eye(8)[:2]).argmax() == 0
    assert Game(Problem(X, y), name).evaluate(np.eye(8)[:2]).argmax() == 1


@pytest.mark.parametrize("name", REWARDS)
def test_sparse_input_scores_like_dense(name):
    dense, thin = (Game(Problem(t, SIGNAL), name).evaluate(MASKS) for t in (X, sparse.csr_array(X)))
    np.testing.assert_allclose(thin, dense, atol=0.01)


def test_a_subset_too_wide_for_memory_is_scored_on_fewer_rows(monkeypatch):
    game = Game(Problem(X, SIGNAL), "linear")
    full = game.evaluate(MASKS)
    monkeypatch.setattr(blocks, "MAX_CELLS", 1_000)
    capped = game.evaluate(MASKS)
    assert capped[:3].tolist() == full[:3].tolist()
    assert 0 < abs(capped[3] - full[3]) < 0.05


def test_auto_picks_the_model_that_the_signal_needs():
    noise = np.random.default_rng(1).normal(size=(600, 30))
    skewed = np.column_stack([np.exp(9 * noise[:, :3]), noise[:, 3:]])

    def pick(table, y):
        return Game(Problem(table, y), "auto").reward.name

    assert pick(noise, noise[:, :3].sum(axis=1) > 0) == "linear"
    assert pick(noise, noise[:, 0] * noise[:, 1] > 0) != "linear"
    assert pick(noise, noise[:, 0] * noise[:, 1] + noise[:, 2] * noise[:, 3]) == "knn"
    assert pick(skewed, noise[:, :3].sum(axis=1) > 0) == "trees"
