"""Tables and models on which feature selectors are known to fail their users."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from feature_agents import FeatureSelector, NoSignalWarning

rng = np.random.default_rng(0)
NUMBERS = pd.DataFrame(rng.normal(size=(200, 4)), columns=list("abcd"))
MIXED = NUMBERS[["a", "b"]].assign(
    town=pd.Categorical(rng.choice(list("pqrstu"), 200)), job=rng.choice(["x", "y"], 200)
)
IN_TOWN = MIXED["town"].isin(["p", "r", "u"])


def fitted(estimator, X, y, fit=None, **options):
    options = {"n_features_to_select": 1, "episodes": 12, "random_state": 0, **options}
    return FeatureSelector(estimator, **options).fit(X, y, **fit or {})


def chosen(*arguments, **options):
    return fitted(*arguments, **options).get_feature_names_out().tolist()


@pytest.mark.parametrize("text", [["town", "job"], make_column_selector(dtype_exclude="number")])
def test_a_column_transformer_that_picks_by_name_or_dtype(text):
    columns = make_column_transformer((OneHotEncoder(), text), ("passthrough", ["a", "b"]))
    assert chosen(make_pipeline(columns, LogisticRegression()), MIXED, IN_TOWN) == ["town"]


def test_a_category_reaches_a_booster_as_one_category():
    table, booster = MIXED.drop(columns="job"), HistGradientBoostingClassifier(max_iter=3)
    selector = fitted(booster, table, IN_TOWN)
    pd.testing.assert_frame_equal(selector.transform(table), table[["town"]])


def test_polars_text_stays_polars_text():
    table = pl.from_pandas(MIXED)
    selector = fitted(None, table, IN_TOWN, keep=["a"], n_features_to_select=2)
    assert selector.transform(table).equals(table[["a", "town"]])
    as_pandas = selector.set_output(transform="pandas").transform(table)
    assert as_pandas.dtypes.astype(str).tolist() == ["float64", "category"]


@pytest.mark.parametrize(
    "model", [None, make_pipeline(SimpleImputer(), GaussianNB()), DecisionTreeClassifier()]
)
def test_missing_values_are_passed_on(model):
    gappy = NUMBERS.mask(np.random.default_rng(1).random(NUMBERS.shape) < 0.1)
    selected = fitted(model, gappy, NUMBERS["c"] > 0).transform(gappy)
    np.testing.assert_array_equal(selected, gappy[["c"]])


def test_no_patient_lies_on_both_sides_of_any_split():
    patients, shared = np.arange(200) // 5, []

    class Spy(GaussianNB):
        def fit(self, X, y):
            self.patients_ = set(patients[X.index])
            return super().fit(X, y)

        def predict_proba(self, X):
            shared.append(self.patients_ & set(patients[X.index]))
            return super().predict_proba(X)

    for cv in (None, 3):
        assert chosen(Spy(), NUMBERS, NUMBERS["b"] > 0, {"groups": patients}, cv=cv) == ["b"]
    assert shared
    assert not any(shared)


@pytest.mark.parametrize("model", [None, GaussianNB()])
def test_weights_decide_which_rows_count(model):
    few = np.arange(200) < 70
    labels = np.where(few, NUMBERS["a"], NUMBERS["d"]) > 0
    assert chosen(model, NUMBERS, labels) == ["d"]
    assert chosen(model, NUMBERS, labels, {"sample_weight": np.where(few, 1, 0.01)}) == ["a"]


@pytest.mark.parametrize("policy", ["paired", "paper", "random", "all"])
@pytest.mark.filterwarnings("ignore::feature_agents.NoSignalWarning")
def test_a_small_limit_on_a_wide_table_is_met(policy):
    wide = np.random.default_rng(0).normal(size=(50, 1000))
    options = {"n_features_to_select": "auto", "max_features": 3, "reward": "linear"}
    assert 1 <= len(chosen(None, wide, wide[:, 7] > 0, policy=policy, **options)) <= 3


def test_a_weak_signal_gives_a_feature_and_a_plain_statement():
    with pytest.warns(NoSignalWarning, match="no better than no features"):
        assert chosen(None, NUMBERS, np.arange(200) % 2, n_features_to_select="auto")


@pytest.mark.filterwarnings("ignore::feature_agents.NoSignalWarning")
def test_two_rows_of_a_rare_class_under_auc():
    labels = np.where(NUMBERS["d"].rank() > 198, "ill", "well")
    selector = fitted(LogisticRegression(), NUMBERS, labels, scoring="roc_auc")
    assert selector.get_feature_names_out().tolist() == ["d"]
    assert selector.history_["R_m"].between(0, 1).all()
    with pytest.raises(ValueError, match="no test row of class 'ill', which has 2 row"):
        fitted(LogisticRegression(), NUMBERS, labels, scoring="roc_auc", cv=5)


def test_a_column_on_which_the_estimator_fails_is_not_chosen():
    table = NUMBERS.assign(a=NUMBERS["b"].mask(NUMBERS.index % 10 == 0))
    options = {"n_features_to_select": "auto", "episodes": 40}
    selector = fitted(GaussianNB(), table, NUMBERS["b"] > 0, **options)
    np.testing.assert_array_equal(selector.transform(table), table[["b"]])
