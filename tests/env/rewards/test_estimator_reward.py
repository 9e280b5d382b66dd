import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, f1_score, make_scorer
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline

from feature_env import Game, Problem
from feature_env.rewards import estimator

X = pd.DataFrame(np.random.default_rng(0).normal(size=(120, 4)), columns=list("abcd"))
Y = np.where(X["a"] > 0, "sick", "well")
PROBLEM = Problem(X, Y)
MASKS = np.array([[1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 1], [0, 0, 0, 0]], bool)


@pytest.mark.parametrize("model", [LogisticRegression(), RidgeClassifier(), GaussianNB()])
def test_the_default_score_is_0_for_no_features_and_near_1_for_the_right_one(model):
    right, wrong, _, none = Game(PROBLEM, model).evaluate(MASKS)
    assert right > 0.8
    assert wrong < 0.4
    assert none == pytest.approx(0)


def test_a_scorer_gets_the_users_labels():
    game = Game(PROBLEM, GaussianNB(), scoring=make_scorer(f1_score, pos_label="sick"))
    train, test, _ = game.draws(0)
    columns = X[["a", "b", "d"]]
    predicted = GaussianNB().fit(columns.iloc[train], Y[train]).predict(columns.iloc[test])
    assert game.evaluate(MASKS)[2] == f1_score(Y[test], predicted, pos_label="sick")


def test_an_estimators_own_score_is_honoured():
    class CountsColumns(GaussianNB):
        def score(self, X, y):
            return X.shape[1]

    assert Game(PROBLEM, CountsColumns()).evaluate(MASKS[:3]).tolist() == [1, 1, 3]


@pytest.mark.parametrize("scoring", [None, "neg_mean_squared_error"])
def test_a_failure_scores_below_everything_else_and_is_reported_once(scoring, caplog):
    model = make_pipeline(PCA(3), LinearRegression())
    game = Game(Problem(X, X["a"] * 1e-3), model, scoring=scoring)
    first = game.evaluate(MASKS[:2])  # it has not worked yet, but would on larger subsets
    scores = game.evaluate(MASKS)
    assert np.isfinite([*first, *scores]).all()
    assert max(*first, *scores[:2]) < scores[3] < scores[2]
    assert len(caplog.records) == 1


def test_a_score_of_nan_is_a_failure():
    def scorer(model, X, y):
        return np.nan if "b" in getattr(X, "columns", ()) else model.score(X, y)

    scores = Game(PROBLEM, GaussianNB(), scoring=scorer).evaluate(MASKS)
    assert scores[1] == scores[2] < scores[3] < scores[0]


def test_an_estimator_that_always_fails_raises_its_own_error_in_the_first_episode():
    class Broken(GaussianNB):
        def fit(self, X, y):
            raise KeyError("no licence")

    with pytest.raises(KeyError, match="no licence"):
        Game(PROBLEM, Broken()).evaluate(MASKS)


@pytest.mark.parametrize(
    ("model", "scoring", "message"),
    [
        (GaussianNB, None, "estimator object"),
        (GaussianNB(), "acuracy", "acuracy"),
        (GaussianNB(), ["f1", "recall"], "one scorer"),
        (GaussianNB(), accuracy_score, "make_scorer"),
    ],
)
def test_mistakes_are_named(model, scoring, message):
    with pytest.raises(ValueError, match=message):
        Game(PROBLEM, model, scoring=scoring)


def test_unset_seeds_come_from_the_draw_and_set_ones_stay():
    def scores(**seed):
        game = Game(PROBLEM, make_pipeline(ExtraTreesClassifier(2, **seed)))
        return [game.evaluate(MASKS[2:3])[0] for _ in range(3)]

    assert scores() == scores()
    assert len(set(scores())) > 1
    assert len(set(scores(random_state=1))) == 1


def test_slow_batches_go_through_joblib_and_score_the_same(monkeypatch):
    def scores(n_jobs):
        game = Game(PROBLEM, ExtraTreesClassifier(2), fresh_splits=True, n_jobs=n_jobs)
        return [game.evaluate(MASKS).tolist() for _ in range(2)]

    batches = []

    class Counting(joblib.parallel.ThreadingBackend):
        def start_call(self):
            batches.append(1)

    monkeypatch.setattr(estimator, "SLOW_SECONDS", 1e-9)
    with joblib.parallel_config(backend=Counting()):
        assert scores(2) == scores(1)
    assert len(batches) == 2


def test_ctrl_c_is_not_swallowed_by_a_network():
    class Interrupted(MLPClassifier):
        def _backprop(self, *arguments):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Game(PROBLEM, Interrupted()).evaluate(MASKS)


@pytest.mark.parametrize(
    ("n_features", "sizes", "affordable"),
    [
        (30, {"min_features": 10, "max_features": 10}, 573),
        (30, {}, 776),
        (4, {}, 150),
        (500, {}, 2500),
    ],
)
def test_it_affords_under_half_of_forward_selections_fits(n_features, sizes, affordable):
    problem = Problem(np.zeros((4, n_features)), [0, 0, 1, 1], **sizes)
    assert Game(problem, GaussianNB()).reward.affordable == affordable
