import numpy as np
import pytest

from feature_env import Problem
from feature_env.screening import relevance, screen

X = np.random.default_rng(0).normal(size=(600, 40))


def credible(table, y):
    return np.flatnonzero(screen(Problem(table, y)).credible).tolist()


def test_relevance_is_the_squared_correlation():
    y = X[:, 0] + X[:, 1]
    np.testing.assert_allclose(relevance(Problem(X, y)), np.corrcoef(y, X.T)[0, 1:] ** 2, atol=1e-5)


@pytest.mark.parametrize("factors", [[3], [3, 7], [3, 7, 20]])
def test_features_that_matter_alone_or_as_a_parity_are_credible(factors):
    assert credible(X, X[:, factors].prod(axis=1) > 0) == factors


def test_a_feature_that_only_cancels_another_ones_noise_is_credible():
    y = X[:, 0]
    table = np.column_stack([y + 3 * X[:, 1], X[:, 1:]])
    assert credible(table, y) == [0, 1]


def test_outliers_do_not_hide_a_feature():
    assert credible(np.exp(6 * X), X[:, 0] + X[:, 1] > 0)[:2] == [0, 1]


def test_noise_is_rarely_credible():
    labels = np.random.default_rng(1).integers(2, size=(20, 200))
    assert sum(bool(credible(X[:200], y)) for y in labels) <= 2


def test_a_twin_is_not_plausible():
    table = np.column_stack([X, X[:, 0]])
    assert sorted(screen(Problem(table, X[:, 0] + X[:, 1])).plausible[:2]) == [0, 1]
