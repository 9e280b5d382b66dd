import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from feature_env import Game, Problem, single_env
from feature_env.single import MAX_CYCLES

ID = "feature_env/FeatureSelection-v0"


@pytest.mark.parametrize("options", [{}, {"max_cycles": 1}])
def test_passes_gymnasiums_checker(table, options):
    env = gymnasium.make(ID, X=table[0], y=table[1], **options)
    check_env(env.unwrapped, skip_render_check=bool(options))


def test_a_step_pays_the_subsets_score_for_one_evaluation(table, binary):
    env = single_env(*table, binary, max_cycles=2)
    assert env.action_space == gymnasium.spaces.MultiBinary(4)
    assert env.reset()[0].tolist() == [1, 1, 1, 1, 0]
    seen, *rest = env.step(np.array([0, 1, 1, 0], np.float32))
    assert seen.tolist() == [0, 1, 1, 0, 0.5]
    assert rest == [6, False, False, {"R_m": 6, "size": 2}]
    assert env.game.evaluations == 1
    assert env.step([1, 0, 0, 0])[1:3] == (1, True)
    with pytest.raises(RuntimeError, match="call reset"):
        env.step([1, 0, 0, 0])


def test_rewards_are_the_games_scores_also_in_a_copy(table):
    env, game = single_env(*table), Game(Problem(*table), seed=9)
    first, *masks = np.random.default_rng(0).integers(2, size=(9, 4))
    env.reset(seed=9)
    assert env.step(first)[1] == game.evaluate([first])[0]
    expected = [game.evaluate([mask])[0] for mask in masks]
    for view in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env):
        assert [view.step(mask)[1] for mask in masks] == expected


def test_the_action_array_may_be_reused(table):
    env, action = single_env(*table), np.ones(4, bool)
    env.reset()
    env.step(action)
    action[:] = False
    assert env.state().all()


@pytest.mark.parametrize(
    ("action", "message"),
    [([1, 0], r"shape \(4,\)"), (1, r"shape \(4,\)"), ([1, 0, 2, 0], "only 0 and 1")],
)
def test_a_bad_action_is_explained(table, action, message):
    env = single_env(*table)
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(action)


@pytest.mark.parametrize(
    ("options", "played"),
    [
        ({}, 2 * MAX_CYCLES),
        (
            {"max_cycles": 1, "vector_kwargs": {"autoreset_mode": AutoresetMode.SAME_STEP}},
            2 * MAX_CYCLES + 2,
        ),
    ],
)
def test_a_vector_environment_plays_the_actions_that_it_is_given(table, binary, options, played):
    envs = gymnasium.make_vec(ID, 2, X=table[0], y=table[1], reward=binary, **options)
    envs.reset(seed=0)
    actions = np.array([[1, 0, 0, 0], [0, 1, 1, 0]])
    paid = sum(envs.step(actions)[1] for _ in range(2 * MAX_CYCLES + 2))
    assert paid.tolist() == [played, 6 * played]
    assert "autoreset_mode" not in single_env(*table).metadata


@pytest.mark.slow
def test_worker_processes_give_the_same_rewards():
    def rewards(mode, **vector_kwargs):
        envs = gymnasium.make_vec(ID, 2, mode, vector_kwargs, dataset="wdbc")
        envs.reset(seed=0)
        envs.action_space.seed(0)
        paid = [envs.step(envs.action_space.sample())[1] for _ in range(20)]
        envs.close()
        return paid

    np.testing.assert_array_equal(rewards("async", context="spawn"), rewards("sync"))
