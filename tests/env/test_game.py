import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import GroupKFold, KFold

from feature_env import BudgetSpent, Game, Problem
from feature_env.draws import Draws
from feature_env.splits import Splitter

X, y = np.zeros((60, 4)), np.arange(60) % 2


class SumOfPositions:
    name, max_rows, affordable = "sum", None, 100

    def __call__(self, masks, draw):
        return masks @ np.arange(4.0)


def test_a_step_returns_the_three_rewards_less_the_cost():
    game = Game(Problem(X, y, cost=0.25), SumOfPositions())
    assert game.step([0, 1, 0, 1], [0, 0, 1, 0]) == (3.5, 1.75, 1.75)
    assert (game.episode, game.evaluations) == (1, 2)


def test_masks_are_played_with_the_kept_features_and_within_the_limit():
    game = Game(Problem(X, y, keep=[1], max_features=2), SumOfPositions())
    empty, full = game.legal([[0, 0, 0, 0], [1, 1, 1, 1]])
    assert empty.tolist() == [False, True, False, False]
    assert full[1]
    assert full.sum() == 2


def test_the_budget_is_enforced_and_survives_a_restart():
    game = Game(Problem(X, y), SumOfPositions(), max_evaluations=3)
    game.evaluate(np.ones((2, 4)))
    game.restart(1)
    with pytest.raises(BudgetSpent):
        game.evaluate(np.ones((2, 4)))
    assert game.evaluations == 2


@pytest.mark.parametrize("masks", [[[0, 1]], [0, 1, 0, 1], [[0, 1, 2, 0]], [[0, 0.5, 0, 0]]])
def test_nonsense_masks_are_refused(masks):
    with pytest.raises(ValueError, match=r"shape|only 0 and 1"):
        Game(Problem(X, y), SumOfPositions()).evaluate(masks)


def test_a_draw_depends_on_the_seed_and_the_episode_alone():
    first, second = (Draws(Problem(X, y), fresh=True) for _ in range(2))
    first(0), first(1)
    np.testing.assert_equal(first(5), second(5))
    assert set(first(5).test) != set(first(6).test)
    second.reseed(1)
    assert set(first(5).test) != set(second(5).test)


def test_a_kept_split_is_seven_to_three_with_new_model_seeds():
    draws = Draws(Problem(X, y))
    assert draws(0).train is draws(1).train
    assert draws(0).seed != draws(1).seed
    assert np.bincount(y[draws(0).test]).tolist() == [9, 9]


@given(st.integers(0, 999), st.integers(4, 40), st.sampled_from([None, 100]))
def test_no_group_lies_on_both_sides(seed, n_groups, max_rows):
    rng = np.random.default_rng(seed)
    groups = rng.permutation(400) % n_groups
    splitter = Splitter(Problem(np.zeros((400, 1)), groups % 2, groups=groups))
    for train, test in [splitter.split(rng, max_rows), *splitter.folds(rng, 3)]:
        assert not set(groups[train]) & set(groups[test])
    assert set(groups[splitter.split(rng, max_rows)[1]] % 2) == {0, 1}


def test_a_sample_of_a_tall_table_keeps_a_rare_class_on_both_sides():
    rare = np.arange(50_000) < 2
    train, test = Splitter(Problem(np.zeros((50_000, 1)), rare)).split(
        np.random.default_rng(0), 500
    )
    assert len(train) + len(test) == 502
    assert rare[train].sum() == rare[test].sum() == 1


def test_a_splitter_that_cuts_groups_is_refused():
    problem = Problem(X, y, groups=np.arange(60) % 7)
    assert len(set(problem.groups[Draws(problem, cv=GroupKFold(7))(0).test])) == 1
    with pytest.raises(ValueError, match="both sides"):
        Draws(problem, cv=KFold(3))
