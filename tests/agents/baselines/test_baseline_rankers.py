import numpy as np
import pytest
from sklearn.metrics import mutual_info_score

from feature_agents.baselines.information import binned, mutual_information
from feature_agents.baselines.relieff import relief_weights
from feature_agents.baselines.sample import Sample
from feature_agents.policy import Budget
from feature_agents.searching import Settings, search
from feature_env import Problem, planted


def select(policy, problem):
    return search(problem, Settings(policy, "linear", budget=Budget(evaluations=200), n_jobs=1))


def whole(problem, **limits):
    return Sample(problem, np.random.default_rng(0), np.arange(problem.n_features), **limits)


def test_mutual_information_is_scikit_learns_less_the_bias():
    rng = np.random.default_rng(0)
    other = rng.integers(3, size=500)
    codes = np.array([other + rng.integers(2, size=500), other], np.uint8)
    expected = [mutual_info_score(line, other) for line in codes] - np.array([3 * 2, 2 * 2]) / 1000
    assert mutual_information(codes, other, np.ones(500)) == pytest.approx(expected)


def test_bins_keep_ties_together_and_gaps_apart():
    values = np.array([-1, 0, 0, 0, 0, 0, 0, 0, 5, np.nan])
    assert binned(values, 3).tolist() == [0, 1, 1, 1, 1, 1, 1, 1, 2, 3]


def test_mrmr_takes_one_copy_of_each_signal():
    task = planted.copies(seed=0)
    assert task.recovery(select("mrmr", task.problem(min_features=4, max_features=4)).subset) == 1


def test_mrmr_counts_redundancy_with_a_kept_feature():
    task = planted.copies(500, 20, 2, seed=0)
    kept = np.flatnonzero(task.signal == 0)[0]
    problem = task.problem(keep=[kept], min_features=2, max_features=2)
    assert sorted(task.signal[select("mrmr", problem).subset]) == [0, 1]


def test_relief_weights_worked_out_by_hand():
    # Two values lie half a range apart. Each row's hit differs only in the second column, and its
    # nearest miss only in the first.
    problem = Problem(np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 0, 1, 1])
    assert relief_weights(whole(problem), np.arange(4), k=1) == pytest.approx([0.5, -0.5])


@pytest.mark.parametrize("policy", ["relieff", "rfecv"])
def test_features_that_matter_only_together_rank_first(policy):
    task = planted.xor(300, 8)
    exact = select(policy, task.problem(min_features=2, max_features=2))
    assert task.recovery(exact.subset) == 1


@pytest.mark.parametrize("policy", ["mrmr", "relieff", "rfecv"])
def test_the_best_prefix_has_the_planted_size(policy):
    task = planted.regression(300, 15, 3, seed=1)
    assert task.recovery(select(policy, task.problem(cost=0.005)).subset) == 1


def test_a_sample_of_a_tall_table_keeps_its_rare_class():
    y = np.arange(5_000) < 10
    sample = whole(Problem(np.random.default_rng(0).random((5_000, 2)), y), max_rows=200)
    assert len(sample.y) == 210
    assert sample.y.sum() == 10


def test_a_sample_of_a_wide_table_keeps_the_first_candidates():
    sample = whole(planted.needles(50, 30).problem(), max_cells=500)
    assert sample.features.tolist() == list(range(10))
    assert sample.inputs.shape == (10, 50)


def test_many_classes_do_not_swell_a_sample():
    X, y = np.random.default_rng(0).random((5_000, 2)), np.arange(5_000) % 100
    assert len(whole(Problem(X, y, task="classification"), max_rows=200).y) == 250
