import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import config_context
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GroupKFold, KFold, TimeSeriesSplit, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from feature_agents import FeatureSelector, NoSignalWarning
from feature_agents.floor import AllFeatures

X = np.random.default_rng(0).normal(size=(200, 8))
Y = (X[:, 1] + X[:, 4] > 0).astype(int)
FRAME = pd.DataFrame(X, columns=list("abcdefgh"))

ignoring_noise = pytest.mark.filterwarnings("ignore::feature_agents.NoSignalWarning")


def selector(**options):
    return FeatureSelector(**{"reward": "linear", "random_state": 0, **options})


@pytest.mark.slow
@ignoring_noise
@pytest.mark.parametrize("options", [{}, {"estimator": GaussianNB(), "episodes": 1}], ids=str)
def test_it_passes_scikit_learns_checks(options):
    estimator_checks.check_estimator(FeatureSelector(**options), on_skip=None)


@ignoring_noise
@pytest.mark.parametrize(
    "check",
    [
        "check_dataframe_column_names_consistency",
        "check_sample_weight_equivalence_on_sparse_data",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_it_passes_the_checks_on_names_and_weights(check):
    getattr(estimator_checks, check)("FeatureSelector", selector(policy="random", episodes=3))


def test_the_defaults_find_the_features_and_expose_the_run():
    fitted = pickle.loads(pickle.dumps(FeatureSelector(random_state=0).fit(FRAME, Y)))
    assert fitted.get_feature_names_out().tolist() == ["b", "e"]
    assert sorted(fitted.ranking_[fitted.support_]) == [1, 2]
    assert sorted(fitted.ranking_) == list(range(1, 9))
    assert fitted.probabilities_[[1, 4]].min() > fitted.probabilities_[~fitted.support_].max()
    assert fitted.history_["evaluations"].iloc[-1] == fitted.run_.evaluations
    assert (fitted.reward_, fitted.beats_none_) == ("linear", True)
    np.testing.assert_array_equal(fitted.transform(FRAME), X[:, [1, 4]])


@pytest.mark.parametrize("container", [pl.DataFrame, sparse.csr_matrix, np.ndarray.tolist])
def test_any_container_gives_the_same_ranking(container):
    expected = selector(episodes=20).fit(X, Y).ranking_
    np.testing.assert_array_equal(selector(episodes=20).fit(container(X), Y).ranking_, expected)


@pytest.mark.parametrize(("wanted", "size"), [(3, 3), (0.5, 4), (0.01, 1), (1.0, 8), (1, 1)])
def test_a_size_is_a_count_or_a_fraction(wanted, size):
    assert selector(n_features_to_select=wanted).fit(X, Y).support_.sum() == size


def test_kept_columns_stay_and_grouped_ones_go_together():
    options = {"keep": ["h"], "feature_groups": [["a", "b"]], "n_features_to_select": 3}
    fitted = selector(**options).fit(FRAME, Y)
    assert fitted.get_feature_names_out().tolist() == ["a", "b", "e", "h"]
    assert fitted.ranking_[0] == fitted.ranking_[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_features_to_select": 9}, "n_features_to_select=9, but X has only 8"),
        ({"n_features_to_select": 0}, "n_features_to_select must be"),
        ({"n_features_to_select": 2.5}, "n_features_to_select must be"),
        ({"n_features_to_select": "best"}, "n_features_to_select must be"),
        ({"n_features_to_select": 3, "max_features": 2}, "more than max_features=2"),
        ({"max_features": True}, "max_features must be"),
        ({"keep": ["a", "b"], "n_features_to_select": 1}, "keep holds 2"),
        ({"keep": ["z"]}, "keep names 'z'"),
        ({"estimator": GaussianNB()}, "either an estimator or reward"),
        ({"reward": "forest"}, "Unknown reward"),
        ({"policy": "pared"}, "Unknown policy"),
        ({"scoring": "auc"}, "'auc' is not a valid scoring"),
        ({"episodes": 0}, "episodes"),
        ({"time_budget": -1}, "time budget"),
        ({"cv": 1}, "cv"),
        ({"cv": "five"}, "cv"),
        ({"n_jobs": 0}, "n_jobs"),
        ({"random_state": -1}, "random_state"),
    ],
    ids=str,
)
def test_an_argument_that_cannot_be_met_is_named(options, message):
    unfitted = selector(**options)
    with pytest.raises(ValueError, match=message):
        unfitted.fit(FRAME, Y)
    assert not hasattr(unfitted, "n_features_in_")


@ignoring_noise
@pytest.mark.parametrize(
    ("options", "task"),
    [
        ({}, "classification"),
        ({"estimator": make_pipeline(LinearRegression())}, "regression"),
        ({"scoring": "neg_mean_absolute_error"}, "regression"),
    ],
)
def test_an_estimator_or_a_scorer_settles_the_task(options, task):
    tasks = []

    def spy(problem, rng):
        tasks.append(problem.task)
        return AllFeatures(problem, rng)

    FeatureSelector(policy=spy, **options).fit(X, np.arange(200) % 5)
    assert tasks == [task]


def test_a_splitter_sees_the_rows_in_the_users_order():
    splits = []

    def scorer(model, X, y):
        splits.append((X.index.min(), X.index.max()))
        return model.score(X, y)

    options = {"policy": "random", "episodes": 3, "cv": TimeSeriesSplit(3), "keep": ["b"]}
    FeatureSelector(GaussianNB(), scoring=scorer, **options).fit(FRAME, Y, None, 1 + Y)
    assert set(splits) == {(50, 99), (100, 149), (150, 199)}


def test_groups_and_weights_are_routed():
    seen = []

    def spy(problem, rng):
        seen.append((len(np.unique(problem.groups)), problem.weights.sum()))
        return AllFeatures(problem, rng)

    with config_context(enable_metadata_routing=True):
        model = LogisticRegression().set_fit_request(sample_weight=False)
        model.set_score_request(sample_weight=True)
        pipeline = make_pipeline(selector(policy=spy).set_fit_request(sample_weight=True), model)
        params = {"groups": np.arange(200) // 10, "sample_weight": np.full(200, 2)}
        cross_validate(pipeline, X, Y, cv=GroupKFold(2), params=params)
    assert seen == [(10, 200), (10, 200)]


def test_weights_that_leave_one_class_are_refused():
    with pytest.raises(ValueError, match="only one class"):
        selector().fit(X, Y, sample_weight=Y)


def test_a_splitter_that_cuts_groups_is_refused():
    with pytest.raises(ValueError, match="both sides"):
        selector(cv=KFold(3)).fit(X, Y, groups=np.arange(200) % 10)


def test_the_papers_policy_plays_for_the_papers_network():
    options = {"policy": "paper", "episodes": 5, "keep": [1]}
    assert FeatureSelector(**options).fit(X, Y).reward_ == "mlp"


def test_only_verbose_shows_progress(capsys):
    selector(episodes=20).fit(X, Y)
    assert capsys.readouterr() == ("", "")
    selector(episodes=20, verbose=1).fit(X, Y)
    assert "100%" in capsys.readouterr().err
    selector(episodes=20, verbose=1).estimate(X, Y)
    assert "fold 5 of 5" in capsys.readouterr().err


@pytest.mark.parametrize("case", ["classes", "numbers", "groups", "copies"])
def test_noise_is_called_noise_although_search_scores_flatter(case):
    rng = np.random.default_rng(0)
    table, labels, groups = rng.normal(size=(60, 300)), np.arange(60) % 2, None
    if case == "numbers":
        labels = rng.normal(size=60)
    elif case != "classes":
        rows = np.repeat(np.arange(60), 4)
        table, labels = table[rows], labels[rows]
        if case == "groups":
            table, groups = table + 0.1 * rng.normal(size=table.shape), rows
    with pytest.warns(NoSignalWarning, match="no better than no features"):
        fitted = selector(n_features_to_select=5, episodes=100).fit(table, labels, groups)
    assert fitted.history_["R_m"].max() > 0.1
    assert not fitted.beats_none_


def test_features_that_matter_only_together_are_not_called_noise():
    both = selector(reward="knn", keep=[0, 1], max_features=2)
    assert both.fit(X, X[:, 0] * X[:, 1] > 0).beats_none_


def test_many_weak_features_in_few_rows_are_not_called_noise():
    labels = np.arange(60) % 2
    table = np.random.default_rng(0).normal(size=(60, 500))
    table[:, :100] += 0.6 * labels[:, None]
    assert selector(policy="mrmr", n_features_to_select=30).fit(table, labels).beats_none_
