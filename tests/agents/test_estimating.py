from dataclasses import replace

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import StratifiedKFold, TimeSeriesSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from feature_agents import Budget, FeatureSelector, Settings, estimate, search
from feature_agents.estimating.intervals import Pool, deal_blocks
from feature_agents.floor import AllFeatures
from feature_env import Problem

rng = np.random.default_rng(0)
X = rng.normal(size=(150, 6))
Y = (X[:, 0] + 0.3 * rng.normal(size=150) > 0).astype(int)
NOISE = rng.permutation(Y)
MEMORISER = Settings("all", KNeighborsClassifier(1))


def rows_seen_by_each_search(problem, **settings):
    seen = []

    def spy(problem, rng):
        seen.append(problem.X[:, 0])
        return AllFeatures(problem, rng)

    return estimate(problem, Settings(spy, GaussianNB(), **settings)), seen


def test_it_finds_the_feature_and_says_how_sure_it_is():
    found = FeatureSelector(reward="linear", max_features=2, random_state=0).estimate(
        pd.DataFrame(X, columns=list("abcdef")), Y
    )
    assert "a" in found.selected
    assert (found.metric, found.model) == ("balanced_accuracy", "linear")
    assert found.method == "5 outer folds"
    assert 0.7 < found.low < found.score < found.high < 1
    assert found.no_features == pytest.approx(0.5)
    assert found.beats_none
    assert found.frequency[0] == 1
    assert found.frequency.sum() <= 2 + 1e-9
    assert (found.sizes[-1], found.scores_by_size[-1]) == (6, found.all_features)


def test_the_score_is_that_of_cross_validation():
    cv = StratifiedKFold(4)
    expected = balanced_accuracy_score(Y, cross_val_predict(GaussianNB(), X, Y, cv=cv))
    found = estimate(Problem(X, Y), Settings("all", GaussianNB(), cv=cv))
    assert found.score == found.all_features == pytest.approx(expected)


def test_noise_gets_chance_although_the_search_scores_high():
    wide = np.random.default_rng(1).normal(size=(60, 300))
    settings = Settings("mrmr", "linear")
    found = estimate(Problem(wide, np.arange(60) % 2, min_features=10, max_features=10), settings)
    flattered = cross_val_predict(
        LogisticRegression(), wide[:, found.run.subset], np.arange(60) % 2
    )
    assert np.mean(flattered == np.arange(60) % 2) > 0.65
    assert found.low < 0.5 < found.high
    assert not found.beats_none


def test_each_row_is_kept_from_exactly_one_fold():
    _, (everything, *folds) = rows_seen_by_each_search(Problem(X, Y))
    assert len(everything) == 150
    assert pd.Series(np.concatenate(folds)).value_counts().tolist() == [4] * 150


def test_a_large_table_gets_one_search_and_one_hold_out():
    tall = np.random.default_rng(0).normal(size=(5000, 2))
    found, [seen] = rows_seen_by_each_search(Problem(tall, tall[:, 0] + tall[:, 1] > 0))
    assert (found.method, found.frequency, len(seen)) == ("one hold-out", None, 4000)
    assert 0.97 < found.low < found.high <= 1


def test_a_time_series_is_never_judged_on_its_past():
    table = np.column_stack([np.arange(150), X])
    _, (_, *folds) = rows_seen_by_each_search(Problem(table, Y), cv=TimeSeriesSplit(2))
    assert [fold.max() for fold in folds] == [49, 99]


def test_groups_do_not_leak():
    patients = np.repeat(np.arange(50), 3)
    table, labels = X[patients] + 0.01 * X, NOISE[patients]
    assert estimate(Problem(table, labels), MEMORISER).score > 0.9
    assert not estimate(Problem(table, labels, groups=patients), MEMORISER).beats_none


@pytest.mark.parametrize("case", ["plain", "across groups", "too large to merge"])
def test_copies_of_a_row_do_not_leak(case, monkeypatch):
    if case == "too large to merge":
        monkeypatch.setattr("feature_env.copies.MAX_MERGED_CELLS", 0)
    rows = np.tile(np.arange(150), 3)
    groups = np.arange(450) // 7 if case == "across groups" else None
    found = estimate(Problem(X[rows], NOISE[rows], groups=groups), MEMORISER)
    assert found.low < 0.5 < found.high


def test_regression_with_a_scorer():
    target = X[:, 0] + np.random.default_rng(1).normal(size=150)
    settings = Settings("all", LinearRegression(), "neg_mean_squared_error")
    found = estimate(Problem(X, target), settings)
    assert found.no_features < found.low < -np.var(target - X[:, 0]) < found.high < 0


def test_a_rare_class_under_auc_gets_fewer_folds_or_is_named():
    def labels(n_rare):
        return np.where(np.arange(150) < n_rare, "rare", "usual")

    settings = Settings("random", GaussianNB(), "roc_auc", budget=Budget(episodes=2))
    assert estimate(Problem(X, labels(3)), settings).n_folds == 3
    for n_rare in (1, 2):
        with pytest.raises(ValueError, match="'rare'"):
            estimate(Problem(X, labels(n_rare)), settings)


def test_sizes_that_an_estimator_refuses_are_left_off_the_curve():
    found = estimate(Problem(X, Y), Settings("all", make_pipeline(PCA(3), GaussianNB())))
    assert found.sizes == [3, 4, 6]


def test_a_perfect_score_still_has_an_interval():
    found = estimate(Problem(X + 20 * Y[:, None], Y), MEMORISER)
    assert 0.9 < found.low < found.score == found.high == 1


def test_one_hold_outs_interval_is_the_textbook_one():
    truth = np.arange(2000) % 2
    predicted = np.where(np.random.default_rng(0).random(2000) < 0.8, truth, 1 - truth)
    problem = Problem(np.zeros((2000, 1)), truth)
    blocks = deal_blocks(problem, False, np.random.default_rng(0))
    _, low, high = Pool(problem, [np.arange(2000)], blocks, False).interval([predicted])
    assert (high - low) / 2 == pytest.approx(1.96 * np.sqrt(0.8 * 0.2 / 2000), rel=0.15)


def test_the_searches_are_counted_and_share_the_time():
    counts, seconds = [], set()
    estimate(
        Problem(X, Y),
        Settings("random", "linear", budget=Budget(episodes=1, seconds=600)),
        watch=lambda policy, history, budget: seconds.add(budget.seconds),
        on_search=lambda *count: counts.append(count),
    )
    assert counts == [(done, 6) for done in range(7)]
    assert seconds == {100}


def outcome(settings):
    found = estimate(Problem(X, Y), settings)
    return found.selected, found.score, found.low, found.frequency.tolist(), found.scores_by_size


def test_parallel_folds_give_the_same_estimate():
    settings = Settings("random", "linear", budget=Budget(episodes=3))
    with joblib.parallel_config(backend="threading"):
        assert outcome(replace(settings, n_jobs=2)) == outcome(settings)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["loky", "dask"])
def test_workers_give_the_same_estimate(backend, monkeypatch, tmp_path):
    def search_scores(n_jobs):
        run = search(Problem(X, Y), replace(settings, n_jobs=n_jobs))
        return np.hstack(run.history.scores).tolist()

    monkeypatch.setattr("feature_env.rewards.estimator.SLOW_SECONDS", 1e-9)
    settings = Settings("random", GaussianNB(), budget=Budget(episodes=3))
    local, shared = outcome(settings), replace(settings, n_jobs=2, checkpoint=tmp_path)
    local_scores = search_scores(1)
    if backend == "loky":
        assert (outcome(shared), search_scores(2)) == (local, local_scores)
    else:
        distributed = pytest.importorskip("distributed")
        options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
        with (
            distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
            distributed.Client(cluster),
            joblib.parallel_config(backend="dask"),
        ):
            assert (outcome(shared), search_scores(None)) == (local, local_scores)
    assert outcome(replace(shared, n_jobs=1)) == local
    assert len(list(tmp_path.rglob("*.json"))) == 6
