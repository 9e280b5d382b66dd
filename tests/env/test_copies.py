import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from feature_env import Problem
from feature_env.copies import copy_numbers, row_hashes, without_copies

X = np.random.default_rng(0).normal(size=(30, 5))
Y = np.arange(30) % 2


def test_equal_rows_hash_alike_in_any_container():
    table = np.where(X > -1, X, 0)
    table[0, 0] = np.nan
    hashes = row_hashes(table)
    assert len(set(hashes)) == 30
    for other in (sparse.csc_array(table), pd.DataFrame(table), table.astype(object)):
        np.testing.assert_array_equal(row_hashes(other), hashes)
    assert len(set(row_hashes(np.array([[1, 2], [2, 1], [-1, -2], [0, 3]])))) == 4


def test_text_tells_rows_apart():
    frame = pd.DataFrame({"n": 1, "t": ["a", "b", None, "a"], "c": pd.Categorical(list("xxxx"))})
    assert pd.factorize(row_hashes(frame))[0].tolist() == [0, 1, 2, 0]


@given(st.lists(st.integers(0, 4), min_size=26, max_size=26), st.permutations(range(30)))
def test_weights_and_repeats_have_one_form(counts, order):
    weights = np.array([1, 1, 1, 2, *counts])
    repeated, _ = without_copies(Problem(X.repeat(weights, axis=0), Y.repeat(weights)))
    weighted, _ = without_copies(Problem(X[order], Y[order], weights=weights[order]))
    np.testing.assert_array_equal(repeated.X, weighted.X)
    np.testing.assert_array_equal(repeated.weights, weighted.weights)
    assert repeated.weights.sum() == weights.sum()


def test_a_table_without_copies_is_untouched():
    problem = Problem(X, Y)
    assert without_copies(problem)[0] is problem
    assert copy_numbers(problem) is None


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_copies_that_coarse_values_explain_stay(container):
    coins = np.random.default_rng(0).integers(2, size=(300, 7))
    problem = Problem(container(coins), coins[:, 0] ^ coins[:, 1])
    assert without_copies(problem)[0] is problem
    assert copy_numbers(problem) is None


def test_copies_merge_only_within_a_group_and_a_side_of_the_users_split():
    rows = np.tile(np.arange(30), 3)
    third = np.arange(90) >= 60
    by_group, _ = without_copies(Problem(X[rows], Y[rows], groups=third))
    assert by_group.weights.tolist() == (2 - by_group.groups).tolist()
    split = np.flatnonzero(~third), np.flatnonzero(third)
    merged, [(train, test)] = without_copies(Problem(X[rows], Y[rows]), [split])
    assert merged.weights[train].tolist() == [2] * 30
    assert merged.weights[test].tolist() == [1] * 30
