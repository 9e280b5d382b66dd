import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.compose import ColumnTransformer, make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score, make_scorer, r2_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from feature_env import Problem, models
from feature_env.judges import Judge, judge
from feature_env.metrics import class_agreement, default_score

TRAIN, TEST = np.arange(140), np.arange(140, 200)
rng = np.random.default_rng(0)
X = rng.normal(size=(200, 4))
Y = np.where(X[:, 0] + 0.5 * rng.normal(size=200) > 0.3, "yes", "no")
WEIGHTS = rng.integers(1, 4, 200)
FRAME = pd.DataFrame(X, columns=list("abcd"))


def mask(*chosen, n=4):
    return np.isin(np.arange(n), chosen)


def test_knn_is_scikit_learns_on_inputs_scaled_by_the_training_rows():
    shifted = X * [1, 100, 1, 1] + np.where(np.arange(200) >= 140, 50, 0)[:, None] * [0, 1, 0, 0]
    reference = make_pipeline(StandardScaler(), KNeighborsClassifier(5))
    predicted = reference.fit(shifted[TRAIN, :2], Y[TRAIN]).predict(shifted[TEST, :2])
    score = judge(Problem(shifted, Y), mask(0, 1), TRAIN, TEST, "knn")
    assert score == pytest.approx(balanced_accuracy_score(Y[TEST], predicted))


def test_no_features_score_chance():
    assert judge(Problem(X, Y), mask(), TRAIN, TEST) == pytest.approx(0.5)
    assert judge(Problem(X, Y), mask(), TRAIN, TEST, scoring="roc_auc") == 0.5
    expected = r2_score(X[TEST, 0], np.full(60, X[TRAIN, 0].mean()))
    assert judge(Problem(X, X[:, 0]), mask(), TRAIN, TEST) == pytest.approx(expected)


@pytest.mark.parametrize("model", ["linear", "knn", "trees"])
def test_built_in_models_take_categories_and_gaps(model):
    frame = FRAME.assign(a=np.where(Y == "yes", "red", None), b=np.where(Y == "yes", np.nan, 1.0))
    for column in (0, 1):
        assert judge(Problem(frame, Y), mask(column), TRAIN, TEST, model) == pytest.approx(1)


@pytest.mark.parametrize("model", ["linear", "knn", "trees"])
def test_a_large_sparse_subset_is_not_made_dense(model, monkeypatch):
    problem = Problem(sparse.csr_array(np.maximum(X * [1, 1, 0, 0], 0)), Y)
    dense = judge(problem, mask(0, 1, 2, 3), TRAIN, TEST, model)
    monkeypatch.setattr(models, "MAX_DENSE_CELLS", 400)
    trial = Judge(problem, model).trial(mask(0, 1, 2, 3), TRAIN, TEST)
    assert sparse.issparse(trial.train.X) or trial.train.X.shape == (140, 2)
    assert trial.fit().score() == pytest.approx(dense, abs=0.03)


def test_the_papers_network_learns_a_target_of_any_scale():
    tall = np.random.default_rng(1).normal(size=(3000, 1))
    problem, rows = Problem(tall, 1e6 * tall[:, 0] + 1e7), np.arange(3000)
    scores = [judge(problem, [True], rows[:2500], rows[2500:], "mlp", seed=s) for s in range(3)]
    assert max(scores) > 0.9


def unweighted_accuracy(truth, predicted):
    return np.mean(truth == predicted)


@pytest.mark.parametrize("scoring", [None, "roc_auc", make_scorer(unweighted_accuracy)])
@pytest.mark.parametrize(
    "model", [make_pipeline(StandardScaler(), LogisticRegression()), KNeighborsClassifier()]
)
def test_a_weight_counts_as_that_many_rows(model, scoring):
    rows = np.repeat(np.arange(200), WEIGHTS)
    sides = np.flatnonzero(rows < 140), np.flatnonzero(rows >= 140)
    repeated = judge(Problem(X[rows], Y[rows]), mask(0, 1), *sides, model, scoring)
    weighted = judge(Problem(X, Y, weights=WEIGHTS), mask(0, 1), TRAIN, TEST, model, scoring)
    assert weighted == pytest.approx(repeated)
    assert weighted != pytest.approx(judge(Problem(X, Y), mask(0, 1), TRAIN, TEST, model, scoring))


def test_default_scores_are_scikit_learns():
    truth, predicted = rng.integers(3, size=(2, 200))
    expected = balanced_accuracy_score(truth, predicted, sample_weight=WEIGHTS)
    assert default_score(truth, predicted, WEIGHTS) == pytest.approx(expected)
    expected = r2_score(X[:, 0], X[:, 1], sample_weight=WEIGHTS)
    assert default_score(X[:, 0], X[:, 1], WEIGHTS) == pytest.approx(expected)


def test_agreement_runs_from_a_constant_answer_to_a_perfect_one():
    truth, guess = np.array([0, 0, 0, 0, 1]), np.array([0, 0, 0, 1, 1])
    assert class_agreement(truth, np.tile([0.8, 0.2], (5, 1)), None) == pytest.approx(0)
    assert class_agreement(truth, np.eye(2)[truth], None) == pytest.approx(1)
    assert class_agreement(truth, np.eye(2)[guess], None) == pytest.approx(2 * 0.875 - 1)


@pytest.mark.parametrize(
    "wanted",
    [
        ["b", "c", "d"],
        [1, 2, 3],
        [1, -2, -1],
        np.array([False, True, True, True]),
        slice(1, None),
        slice("b", "d"),
        pd.Index(["b", "c", "d"]),
        make_column_selector("[bcd]"),
    ],
)
def test_a_column_transformer_reads_the_same_columns_of_a_subset(wanted):
    model = make_pipeline(ColumnTransformer([("t", "passthrough", wanted)]), LogisticRegression())
    trial = Judge(Problem(FRAME, Y), model).trial(mask(0, 2), TRAIN, TEST).fit()
    np.testing.assert_array_equal(trial.model[0].transform(trial.test.X), X[TEST][:, [2]])
    assert model[0].transformers[0][2] is wanted


def test_columns_are_narrowed_at_any_depth():
    frame = FRAME.assign(c=np.where(Y == "yes", "buy now", "hello there"), d=pd.Categorical(Y))
    inner = make_column_transformer((StandardScaler(), [1]))  # "b"
    outer = make_column_transformer(
        (inner, ["a", "b"]), (CountVectorizer(), "c"), (OneHotEncoder(), ["d"])
    )
    pipeline = make_pipeline(outer, LogisticRegression())
    model = GridSearchCV(VotingClassifier([("p", pipeline)]), {"voting": ["hard"]}, cv=2)
    problem = Problem(frame, Y)
    assert judge(problem, mask(1, 2), TRAIN, TEST, model) == pytest.approx(1)
    assert judge(problem, mask(3), TRAIN, TEST, model) == pytest.approx(1)
    assert judge(problem, mask(0, 1), TRAIN, TEST, model) < 0.6


def test_positions_are_narrowed_behind_a_step_that_keeps_columns():
    last = make_column_transformer(("passthrough", [3]))
    model = make_pipeline(SimpleImputer(), last, LinearRegression())
    assert judge(Problem(X, X[:, 3]), mask(1, 3), TRAIN, TEST, model) == pytest.approx(1)


def test_a_boosters_own_column_lists_are_narrowed():
    model = HistGradientBoostingClassifier(categorical_features=[1, 3], monotonic_cst=[1, 0, -1, 0])
    narrowed = Judge(Problem(X, Y), model).trial(mask(2, 3), TRAIN, TEST).model
    assert narrowed.categorical_features == [1]
    assert narrowed.monotonic_cst.tolist() == [-1, 0]


def test_labels_that_scikit_learn_refuses_still_work():
    halves = Problem(X, np.where(Y == "yes", 1.5, 0.5))
    assert judge(halves, mask(0), TRAIN, TEST) == judge(Problem(X, Y), mask(0), TRAIN, TEST)


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_rows_are_read_as_numpy_reads_them(container):
    table = np.random.default_rng(0).normal(size=(60, 3))
    problem, every = Problem(container(table), table.sum(axis=1)), np.ones(3, bool)
    rows = np.arange(60)
    expected = judge(problem, every, rows[:40], rows[40:])
    assert judge(problem, every, rows < 40, rows[40:] - 60) == expected
    with pytest.raises(IndexError, match="out of bounds"):
        judge(problem, every, rows[:40], rows[40:] + 10**9)
