import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from feature_env import Problem

X = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 5)), columns=list("abcde"))
y = np.arange(12) % 2


@pytest.mark.parametrize(
    "labels",
    [["no", "yes"], [False, True], [-1, 1], [0.5, 1.5], pd.to_datetime(["2020", "2021"]).tolist()],
)
def test_labels_of_any_type_become_class_numbers(labels):
    problem = Problem(X, [labels[i] for i in y])
    assert problem.y.tolist() == y.tolist()
    assert list(problem.labels[:2]) == labels


@pytest.mark.parametrize(
    ("target", "task"),
    [
        (np.arange(300) % 3, "classification"),
        (np.arange(300) % 30, "classification"),
        (np.arange(300) % 40 + 18, "regression"),
        (np.arange(300), "regression"),
        (np.arange(300) % 3 / 2, "regression"),
        (pd.Categorical(np.arange(300) % 40 + 18), "classification"),
    ],
)
def test_the_task_is_inferred(target, task):
    assert Problem(np.zeros((300, 1)), target).task == task


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": y[:5]}, "12 rows but The target has 5"),
        ({"y": np.zeros(12)}, "only one class"),
        ({"y": list("abcdefghijkl")}, "is it an id"),
        ({"y": [None, *y[1:]]}, "missing"),
        ({"y": list("ab") * 6, "task": "regression"}, "must hold numbers"),
        ({"weights": -np.ones(12)}, "negative"),
        ({"keep": ["aa"]}, "Did you mean 'a'"),
        ({"keep": ["a", "b"], "max_features": 1}, "keep holds 2"),
        ({"min_features": 6}, "6 features out of 5"),
        ({"max_features": 0}, "at least 1"),
        ({"feature_groups": [["a", "b"], ["b"]]}, "'b' in more than one group"),
        ({"cost": [1, 2]}, "cost must be"),
        ({"X": np.zeros(12)}, "rows and columns"),
    ],
)
def test_bad_input_names_its_cause(arguments, message):
    with pytest.raises(ValueError, match=message):
        Problem(**({"X": X, "y": y} | arguments))


def test_a_group_of_columns_is_one_feature():
    problem = Problem(X, y, feature_groups=[["b", "d"]], keep=["d"])
    assert problem.feature_names == ["a", "b+d", "c", "e"]
    assert problem.names(problem.keep) == ["b", "d"]


@given(st.lists(st.booleans(), min_size=5, max_size=5), st.integers(1, 5), st.integers(0, 4))
def test_resizing_gives_the_nearest_legal_subset(wanted, smallest, extra):
    problem = Problem(X, y, keep=["c"], min_features=smallest, max_features=smallest + extra)
    wanted = np.array(wanted) | problem.keep
    legal = problem.resized(wanted, np.arange(5))
    assert legal[2]
    assert smallest <= legal.sum() <= smallest + extra
    assert (legal <= wanted).all() or (legal >= wanted).all()


def standardised(table, n_train=8):
    encoding = Problem(table, y).encoding
    return encoding.standardised(np.arange(encoding.width), np.arange(12), n_train)


@pytest.mark.parametrize("form", [np.asarray, pl.from_pandas, sparse.csr_array, pd.DataFrame])
def test_every_form_of_table_is_scaled_on_its_training_rows(form):
    expected = (X - X[:8].mean()) / X[:8].std(ddof=0)
    np.testing.assert_allclose(standardised(form(X)), expected.T, atol=1e-5)


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (1, 1.7e9)])
def test_extreme_numbers_keep_their_detail(scale, shift):
    np.testing.assert_allclose(standardised(X * scale + shift), standardised(X), atol=1e-4)


def test_a_wild_test_row_does_not_change_the_training_rows():
    wild = X.copy()
    wild.iloc[-1] = 1e12
    np.testing.assert_allclose(standardised(wild)[:, :8], standardised(X)[:, :8], atol=1e-5)


def test_a_wild_first_row_does_not_blur_the_others():
    wild = X.copy()
    wild.iloc[0] = 1e12
    others = Problem(wild, y).encoding.standardised(np.arange(5), np.arange(1, 12), 11)
    np.testing.assert_allclose(others.T, (X[1:] - X[1:].mean()) / X[1:].std(ddof=0), atol=1e-5)


def test_categories_gaps_and_dates_become_inputs():
    table = pd.DataFrame(
        {
            "colour": ["red", "red", "blue", None] * 3,
            "size": [1.0, np.nan, 3.0, np.inf] * 3,
            "day": pd.date_range("2020-01-01", periods=12),
        }
    )
    assert Problem(table, y).encoding.feature_of_input.tolist() == [0, 0, 0, 1, 1, 2]
    red, _, unknown, size, has_no_size, day = standardised(table)[:, :4].tolist()
    assert red == [0.5, 0.5, -0.5, -0.5]
    assert unknown == [-0.25, -0.25, -0.25, 0.75]
    assert size == [-1, 0, 1, 0]
    assert has_no_size == [-0.5, 0.5, -0.5, 0.5]
    assert day == sorted(day)
