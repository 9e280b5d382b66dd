import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import has_fit_parameter

from feature_env import Game, Problem
from feature_env.draws import Draw, Draws
from feature_env.rewards.lanes import padded
from feature_env.rewards.mlp import MlpReward
from feature_env.rewards.mlp import reward as mlp_reward
from feature_env.rewards.mlp import split as mlp_split
from feature_env.rewards.mlp.fit import first_row
from feature_env.rewards.mlp.split import Split

TASKS = {"two classes": 2, "many classes": 7, "regression": 0}
each_task = pytest.mark.parametrize("n_classes", TASKS.values(), ids=TASKS)


def table(n_classes, n_rows=640, n_features=8, weighted=False):
    rng = np.random.default_rng(1)
    X = rng.normal(2, 3, (n_rows, n_features)) * (rng.random((n_rows, n_features)) < 0.6)
    y = X[:, 0] - X[:, 2] + rng.normal(size=n_rows)
    y = pd.qcut(y, n_classes, labels=False) if n_classes else 1000 + 50 * y
    return X, y, rng.uniform(0.2, 9, n_rows) if weighted else None


def random_masks(count, problem):
    return np.random.default_rng(0).random((count, problem.n_features)) < 0.5


def reference(problem, **options):
    kind = MLPClassifier if problem.n_classes else MLPRegressor
    return kind(hidden_layer_sizes=(5, 2), learning_rate_init=0.01, max_iter=10, **options)


def as_layers(weights, n_inputs, n_classes):
    """The kernel's flat weights as scikit-learn's `coefs_ + intercepts_`."""
    n_outputs = n_classes if n_classes > 2 else 1
    w = weights.astype(float)
    last = w[17 : 17 + 3 * n_outputs].reshape(-1, 3).T
    first = w[padded(17 + 3 * n_outputs) :][: 5 * n_inputs].reshape(-1, 5)
    return [first, w[:10].reshape(2, 5).T, last[:2], w[10:15], w[15:17], last[2]]


@each_task
@pytest.mark.parametrize(
    ("n_rows", "weighted", "form"),
    [
        (640, False, np.asarray),
        (640, True, np.asarray),
        (61, False, np.asarray),
        pytest.param(640, True, sparse.csr_array, marks=pytest.mark.slow),
    ],
)
def test_same_weights_and_score_as_scikit_learn(n_classes, n_rows, weighted, form):
    if weighted and not has_fit_parameter(MLPClassifier(), "sample_weight"):
        pytest.skip("scikit-learn's networks take row weights from version 1.7")
    X, y, weights = table(n_classes, n_rows, weighted=weighted)
    problem, seed, epochs = Problem(form(X), y, weights=weights), 4, 3
    train, test, _ = draw = Draws(problem)(0)
    mask = np.array([1, 0, 1, 1, 0, 1, 0, 1], bool)
    fits = [
        Split(problem, draw, np.arange(8), n).fit(mask[None], np.array([seed])) for n in (0, epochs)
    ]
    start, learned = (as_layers(flat, mask.sum(), n_classes) for _, flat in fits)

    X = StandardScaler().fit(X[train]).transform(X)[:, mask]
    w = weights / weights[train].mean() if weighted else np.ones(n_rows)
    if not n_classes:
        y = y - np.average(y[train], weights=w[train])
        y /= np.sqrt(np.average(y[train] ** 2, weights=w[train]))
    model = reference(problem, shuffle=False)
    model.partial_fit(X[train], y[train], **({"classes": problem.classes} if n_classes else {}))
    del model._optimizer  # that call only built the layers
    for theirs, ours in zip(model.coefs_ + model.intercepts_, start, strict=True):
        theirs[:] = ours
    for epoch in range(epochs):
        with np.errstate(over="ignore"):
            rows = np.roll(train, -first_row(len(train), seed, epoch))
        model.partial_fit(X[rows], y[rows], **({"sample_weight": w[rows]} if weighted else {}))

    for theirs, ours, first in zip(model.coefs_ + model.intercepts_, learned, start, strict=True):
        assert np.abs(ours - first).max() > 0.01
        assert_allclose(ours, theirs, atol=2e-5)
    assert fits[1][0] == pytest.approx(model.score(X[test], y[test], w[test]), abs=1e-5)


def test_start_is_glorot_uniform():
    problem = Problem(*table(7)[:2])
    split = Split(problem, Draws(problem)(0), np.arange(8), epochs=0)
    masks = np.ones((1, 8), bool)
    starts = [as_layers(split.fit(masks, np.array([seed]))[1], 8, 7) for seed in range(500)]
    for layer, fans in zip(zip(*starts, strict=True), [8 + 5, 5 + 2, 2 + 7] * 2, strict=True):
        scaled = np.reshape(layer, (500, -1)) / np.sqrt(6 / fans)
        assert_allclose(np.quantile(scaled, [0, 0.25, 0.5, 1]), [-1, -0.5, 0, 1], atol=0.08)
        assert np.abs(np.triu(np.corrcoef(scaled.T), 1)).max() < 0.2


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("load", [load_breast_cancer, load_digits, load_diabetes])
def test_scores_match_scikit_learn_over_many_subsets(load):
    X, y = load(return_X_y=True)
    problem = Problem(X, y, task="regression" if load is load_diabetes else "classification")
    game, masks = Game(problem, "mlp"), random_masks(60, problem)
    masks[:, 2] = True
    train, test, _ = game.draws(0)
    X = StandardScaler().fit(X[train]).transform(X)
    y = y if problem.n_classes else (y - y[train].mean()) / y[train].std()
    theirs, ours = [], []
    for seed, mask in enumerate(masks):
        model = reference(problem, random_state=seed).fit(X[train][:, mask], y[train])
        theirs.append(model.score(X[test][:, mask], y[test]))
        ours += [game.evaluate(mask[None])[0] for _ in range(10)]
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=3 * np.std(ours) / np.sqrt(55))
    assert np.std(ours) == pytest.approx(np.std(theirs), rel=0.4)


@each_task
def test_empty_mask_scores_a_model_with_no_features(n_classes):
    X, y, weights = table(n_classes, weighted=True)
    game = Game(Problem(X, y, weights=weights), "mlp")
    train, test, _ = game.draws(0)
    dummy = (DummyClassifier() if n_classes else DummyRegressor()).fit(
        X[train], y[train], weights[train]
    )
    for _ in range(2):  # before and after the split is cached
        score = game.evaluate(np.zeros((1, 8)))[0]
        assert score == pytest.approx(dummy.score(X[test], y[test], weights[test]))


@each_task
def test_score_depends_on_mask_and_draw_alone(n_classes, monkeypatch):
    problem = Problem(*table(n_classes)[:2])
    masks, draw = random_masks(9, problem), Draws(problem)(3)
    alone = [MlpReward(problem, 1)(mask[None], draw)[0] for mask in masks]
    monkeypatch.setattr(mlp_reward, "_WORTH_A_THREAD", 1)
    monkeypatch.setattr(mlp_reward, "_BETWEEN_INTERRUPTS", 30_000)
    for n_jobs in (1, 2):
        reward = MlpReward(problem, n_jobs)
        assert_array_equal(reward(masks, draw), alone)
        assert_array_equal(reward(np.asfortranarray(masks[::-1]), draw), alone[::-1])
    assert (reward(masks, draw._replace(seed=5)) != alone).any()


def test_a_new_split_replaces_the_cached_one():
    problem = Problem(*table(0)[:2])
    reward, masks, draws = MlpReward(problem), random_masks(3, problem), Draws(problem, fresh=True)
    first, second = draws(0), draws(1)
    for draw in (first, first, second, second, first):
        assert_array_equal(reward(masks, draw), MlpReward(problem)(masks, draw))


def test_test_rows_teach_nothing():
    X, y, _ = table(2)
    draw = Draw(np.arange(450), np.arange(450, 640), 0)
    moved = np.where(np.arange(640)[:, None] < 450, X, 1e6 * X + 5)
    masks, seeds = np.ones((1, 8), bool), np.array([0])
    fits = [Split(Problem(x, y), draw, np.arange(8)).fit(masks, seeds)[1] for x in (X, moved)]
    assert_allclose(*fits, atol=1e-6)


def test_units_of_the_target_and_the_weights_do_not_matter():
    X, y, weights = table(0, weighted=True)
    scores = [
        Game(Problem(X, y * unit, task="regression", weights=weights * unit)).evaluate([[1] * 8])
        for unit in (1, 1e-100, 1e100)
    ]
    assert_allclose(scores[1:], [scores[0]] * 2, atol=1e-4)


@each_task
def test_awkward_tables_get_finite_scores(n_classes):
    X, y, _ = table(n_classes)
    draw = Draw(np.arange(450), np.arange(450, 640), 0)
    X[::3, 0], X[:, 1], X[600, 2], X[:450, 3] = np.nan, 5, 1e30, np.nan
    weights = 1.0 * (np.arange(640) > 440)  # whole batches weigh nothing
    masks = np.r_[np.eye(8, dtype=bool), np.ones((1, 8), bool)]
    for problem in (Problem(X, y), Problem(X, y, weights=weights)):
        assert np.isfinite(MlpReward(problem)(masks, draw)).all()
    tiny = Draw(np.array([0]), np.array([1]), 0)
    assert np.isfinite(MlpReward(Problem(X, y))(masks, tiny)).all()


def test_a_category_is_one_feature():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"noise": rng.random(3000), "kind": rng.choice(list("abcd"), 3000)})
    game = Game(Problem(frame, frame["kind"].isin(["a", "c"])))
    noise, kind = np.max([game.evaluate(np.eye(2)) for _ in range(5)], axis=0)
    assert (noise < 0.6, kind) == (True, 1.0)


def test_pickle_leaves_the_cache_behind():
    problem = Problem(*table(2)[:2])
    reward, masks, draw = MlpReward(problem), random_masks(2, problem), Draws(problem)(0)
    before = len(pickle.dumps(reward))
    scores = [reward(masks, draw) for _ in range(2)][-1]
    assert len(pickle.dumps(reward)) < before + 100
    assert_array_equal(pickle.loads(pickle.dumps(reward))(masks, draw), scores)


@pytest.mark.slow
@pytest.mark.parametrize("form", ["sparse matrix", "many levels"])
def test_the_sparse_path_agrees_with_the_dense_one(form, monkeypatch):
    X, y, _ = table(0)
    X[::7, 2], X[5, 0], X[:, 4] = np.nan, np.inf, 0
    if form == "many levels":
        X = pd.DataFrame(X).assign(kind=(np.arange(640) % 30).astype(str))
    problem = Problem(X, y)
    masks, draw = random_masks(6, problem), Draws(problem)(0)
    masks[0] = False
    dense = MlpReward(problem)(masks, draw)
    monkeypatch.setattr(mlp_split, "_DENSE_CELLS", 0)
    reward = MlpReward(Problem(sparse.csr_array(X) if form == "sparse matrix" else X, y))
    for _ in range(2):
        assert_allclose(reward(masks, draw), dense, atol=2e-3)
    assert reward._kept.dense is None


@pytest.mark.slow
def test_sparse_input_is_never_made_dense():
    X = sparse.random_array((4000, 20_000), density=1e-3, random_state=np.random.default_rng(0))
    game, everything = Game(Problem(X.tocsr(), np.arange(4000) % 2)), np.ones((1, 20_000))
    game.evaluate(everything)
    tracemalloc.start()
    game.evaluate(everything)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4000 * 20_000 * 4 / 20
