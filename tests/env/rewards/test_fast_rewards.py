import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from feature_env import Game, Problem, encoding
from feature_env.rewards import blocks
from feature_env.rewards.trees import bins, growing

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


@pytest.mark.parametrize("task", TARGETS)
@pytest.mark.parametrize("seed", range(4))
def test_the_trees_are_those_of_scikit_learn(task, seed):
    luck = np.random.default_rng(seed)
    rows = luck.integers(300, size=900)
    table = (2 * X[rows] + luck.normal(size=(900, 8))).round()  # few values, so no binning differs
    table[luck.random(table.shape) < 0.3 * (seed % 2)] = np.nan
    y, weights = TARGETS[task][rows], luck.integers(1, 4, 900) if seed > 1 else None
    problem = Problem(table, y, weights=weights)
    game = Game(problem, "trees", seed=seed)
    train, test, _ = game.draws(0)
    layout = blocks.Layout(problem, train, test)

    kind = HistGradientBoostingClassifier if problem.n_classes else HistGradientBoostingRegressor
    model = kind(max_iter=12, learning_rate=0.35, max_leaf_nodes=12, l2_regularization=1.0)
    goal = y[train] if problem.n_classes else layout.targets[0, layout.train]
    model.fit(table[train], goal, layout.weights[layout.train])
    predict = model.predict_proba if problem.n_classes else model.predict
    predicted = predict(table[test]).reshape(len(test), -1).T[-len(layout.targets) :]
    expected = 1 - layout.error(predicted) / layout.baseline
    tolerance = 0.01 if seed % 2 else 1e-4  # they differ on a gap that a leaf never met in training
    assert game.evaluate(MASKS[-1:])[0] == pytest.approx(expected, abs=tolerance)


def test_the_trees_find_a_signal_beyond_the_inputs_whose_histograms_they_keep():
    table = np.zeros((300, growing.MAX_KEPT + 40))
    table[:, -8:] = X
    game, narrow = (Game(Problem(t, SIGNAL), "trees") for t in (table, X))
    assert game.evaluate(np.ones((1, table.shape[1]))) == pytest.approx(narrow.evaluate(MASKS[-1:]))


@pytest.mark.parametrize("task", TARGETS)
@given(st.integers(6, 60), st.integers(0, 99))
def test_the_trees_score_any_handful_of_rows(task, n_rows, seed):
    luck = np.random.default_rng(seed)
    y = TARGETS[task][:n_rows].copy()
    y[:4] = np.unique(TARGETS[task])[[0, 0, -1, -1]]  # other classes may be in a single row
    table = np.where(luck.random((n_rows, 8)) < seed / 99, np.nan, X[:n_rows])
    problem = Problem(table, y, weights=10 ** luck.uniform(-6, 6, n_rows))
    scores = Game(problem, "trees", seed=seed).evaluate(MASKS)
    assert np.isfinite(scores).all()
    assert (scores <= 1).all()


@given(st.lists(st.floats(-1e6, 1e6, width=32) | st.just(np.nan), min_size=2, max_size=200))
def test_bins_keep_the_order_of_values_and_the_gaps(values):
    line = np.sort(np.array(values, np.float32))
    [codes] = bins.binned(line[None], len(line)).astype(int)
    assert ((codes == bins.GAP) == np.isnan(line)).all()
    assert (np.diff(codes) >= 0).all()


@pytest.mark.parametrize("name", REWARDS)
@pytest.mark.parametrize("task", TARGETS)
def test_nothing_scores_zero_and_the_signal_scores_well(name, task):
    nothing, half, whole, _ = Game(Problem(X, TARGETS[task]), name).evaluate(MASKS)
    assert nothing == 0
    assert half + 0.15 < whole <= 1


@pytest.mark.parametrize("name", REWARDS)
def test_a_score_depends_on_neither_threads_nor_its_batch(name, monkeypatch):
    monkeypatch.setattr(blocks, "_WORK_WORTH_A_THREAD", 0)
    monkeypatch.setattr(encoding, "_CELLS_WORTH_A_THREAD", 1)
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


@pytest.mark.parametrize("name", [*REWARDS, "mlp"])
def test_small_integers_stay_small_and_score_like_floats(name):
    table = (20 * X + 120).astype(np.uint8)
    small, large = (Problem(t, SIGNAL) for t in (table, table.astype(float)))
    assert Game(small, name).evaluate(MASKS).tolist() == Game(large, name).evaluate(MASKS).tolist()
    assert small.encoding._columns.nbytes == table.nbytes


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
