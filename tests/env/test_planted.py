import hashlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import balanced_accuracy_score, r2_score

from feature_env import planted

DIGESTS = {
    "needles-v1": "6620e72a13b7",
    "copies-v1": "2c36cb7b5f05",
    "xor-v1": "a48770be667c",
    "rare-classes-v1": "0efe0b6cb574",
    "few-rows-v1": "a3fc9f559dbe",
    "regression-v1": "871db708361e",
    "haystack-v1": "b91437392720",
}


@pytest.mark.parametrize("name", planted.TASKS)
def test_a_versioned_task_never_changes(name):
    table = planted.TASKS[name]()
    content = np.r_[table.X[:20].ravel(), table.y, table.signal].round(6) + 0.0
    assert hashlib.sha256(content.astype("<f8").tobytes()).hexdigest()[:12] == DIGESTS[name]


@pytest.mark.parametrize(
    "generate", [planted.needles, planted.copies, planted.rare_classes, planted.regression]
)
def test_the_answer_predicts_the_target_and_the_noise_does_not(generate):
    table = generate(2_000, 30, 4)
    is_regression = table.problem().task == "regression"
    model = LinearRegression() if is_regression else LogisticRegression(class_weight="balanced")

    def score(columns):
        X, y = table.X[:, columns], table.y
        metric = r2_score if is_regression else balanced_accuracy_score
        return metric(y[1_000:], model.fit(X[:1_000], y[:1_000]).predict(X[1_000:]))

    chance = 0 if is_regression else 1 / len(set(table.y))
    assert is_regression == (generate is planted.regression)
    assert score(table.answer) > chance + (1 - chance) / 2
    assert score(~table.relevant) < chance + 0.1


def test_xor_shows_only_in_the_pair():
    table = planted.xor(2_000, 10)
    first, second = table.X[:, table.relevant].T
    assert (table.y == ((first > 0) != (second > 0))).all()
    assert abs(np.corrcoef(table.X.T, table.y)[-1, :-1]).max() < 0.08


def test_class_counts():
    assert np.bincount(planted.needles(90, 5, 2, n_classes=3).y).tolist() == [30, 30, 30]
    assert np.bincount(planted.rare_classes(1_000).y).tolist() == [940, 30, 30]
    assert np.bincount(planted.pure_noise(60, 5).y).tolist() == [30, 30]
    assert not planted.pure_noise(60, 5).relevant.any()


def test_recovery_counts_a_second_copy_as_a_mistake():
    table = planted.copies(50, 12, 2, n_copies=3)
    assert table.answer.sum() == 2
    assert table.recovery(table.answer) == 1
    assert table.recovery(table.signal == 0) == pytest.approx(2 * 1 / (3 + 2))
    assert table.recovery(table.relevant) == pytest.approx(2 * 2 / (6 + 2))
    assert table.recovery(~table.relevant) == table.recovery(np.zeros(12, bool)) == 0


@given(st.integers(1, 6), st.integers(0, 10), st.integers(0, 2**32 - 1))
def test_a_seed_fixes_the_table(n_relevant, n_noise, seed):
    one, again = (planted.needles(20, n_relevant + n_noise, n_relevant, seed=seed) for _ in "12")
    assert one.X.shape == (20, n_relevant + n_noise)
    assert one.relevant.sum() == n_relevant
    assert (one.X == again.X).all()
    assert (one.y == again.y).all()


def test_impossible_tables_are_refused():
    with pytest.raises(ValueError, match="Cannot plant 20 columns among 10"):
        planted.copies(50, 10, 4)
    with pytest.raises(ValueError, match="at least 1"):
        planted.needles(50, 10, 0)
    with pytest.raises(ValueError, match="rare classes"):
        planted.rare_classes(10, 10)
