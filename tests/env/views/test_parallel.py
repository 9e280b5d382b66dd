import copy
import gc
import pickle
import subprocess
import sys
import weakref
from functools import partial

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from pettingzoo import test as conformance
from pettingzoo.utils import parallel_to_aec
from sklearn.linear_model import LogisticRegression

from feature_agents import (
    Budget,
    EpsilonGreedy,
    RandomGuide,
    Settings,
    disagreement_update,
    search,
)
from feature_env import BudgetSpent, Game, Problem, main_agents_env, parallel_env, planted
from feature_env.observations import FIELDS

both_views = pytest.mark.parametrize("make", [parallel_env, main_agents_env])


def sampled(env, rng):
    return {agent: rng.integers(2) for agent in env.possible_agents}


@both_views
@pytest.mark.parametrize("max_cycles", [1, 3])
def test_passes_pettingzoos_checks(make, table, max_cycles):
    build = partial(make, *table, max_cycles=max_cycles)
    conformance.parallel_api_test(build(), num_cycles=20)
    conformance.parallel_seed_test(build)
    conformance.api_test(parallel_to_aec(build()), num_cycles=20)
    conformance.seed_test(lambda: parallel_to_aec(build()))


@both_views
def test_passes_pettingzoos_state_test(make, table):
    env = parallel_to_aec(make(*table))
    # The check warns of a state of zeros, which is what sampling an empty subset gives.
    env.action_space("main_0").seed(0)
    conformance.state_test(env, make(*table))


def test_a_step_pays_the_difference_to_main_agents_and_their_own_score_to_guides(
    table, binary, joint
):
    env = parallel_env(*table, binary)
    env.reset(seed=0)
    assert env.agents == list(joint([0] * 4, [0] * 4))
    assert env.state().tolist() == [1, 1, 1, 1]

    _, rewards, terminated, truncated, infos = env.step(joint([1, 0, 1, 0], [1, 1, 0, 1]))
    assert rewards == joint([5.0 - 11.0] * 4, [11.0] * 4)
    expected = [{"R_m": 5, "R_g": 11, "R_t": -6, "disagree": flag} for flag in (0, 1, 1, 1)]
    assert infos == joint(expected, expected)
    assert {type(value) for info in infos.values() for value in info.values()} == {float}
    assert all(terminated.values())
    assert not any(truncated.values())
    assert env.agents == []
    assert env.state().tolist() == [1, 0, 1, 0]


@given(st.lists(st.booleans(), min_size=10, max_size=10), st.permutations(range(10)))
def test_any_actions_in_any_order_score_as_in_the_game(flags, order):
    problem = planted.needles(60, 5, 2).problem()
    env = parallel_env(problem)
    env.reset(seed=4)
    *_, infos = env.step({env.agents[i]: flags[i] for i in order})
    outcome = Game(problem, seed=4).step(flags[:5], flags[5:])
    assert infos["guide_2"] == {**outcome._asdict(), "disagree": flags[2] != flags[7]}


@pytest.mark.parametrize("rules", [{}, {"keep": [1], "max_features": 5, "cost": 0.01}])
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_the_same_seed_gives_the_run_of_the_array_core(joint, rules, n_jobs):
    problem = planted.needles(120, 12, 3).problem(**rules)
    seed, episodes = 7, 200
    agents = []
    run = search(
        problem,
        Settings("paper", budget=Budget(episodes), seed=seed, n_jobs=1),
        watch=lambda policy, *_: agents.append(policy.main),
    )

    env, rng = parallel_env(problem, n_jobs=n_jobs), np.random.default_rng(seed)
    main, guide = EpsilonGreedy(12, rng, decay=1 - 0.5 / episodes), RandomGuide(12, rng)
    scores = []
    env.reset(seed=seed)
    for _ in range(episodes):
        _, rewards, _, _, infos = env.step(joint(main.act(), guide.act()))
        played = env.state() == 1
        differs = np.array([infos[f"main_{i}"]["disagree"] == 1 for i in range(12)])
        disagreement_update(main.q, played, played ^ differs, rewards["main_0"])
        main.end_episode()
        scores.append([infos["main_0"]["R_m"], infos["main_0"]["R_g"]])
        env.reset()

    np.testing.assert_array_equal(scores, run.history.scores)
    np.testing.assert_array_equal(main.q, agents[-1].q)
    assert len(np.unique(scores)) > 10


def test_an_episode_lasts_max_cycles_even_if_that_is_overwritten(table, joint):
    env = parallel_env(*table, max_cycles=9)
    env.max_cycles = 3
    env.reset(options={"unknown": 1})
    ends = [env.step(joint([1] * 4, [0] * 4))[2]["main_0"] for _ in range(3)]
    assert ends == [False, False, True]


def test_the_empty_subset_scores_the_commonest_class(table, joint):
    env = parallel_env(table[0], np.arange(80) < 20)
    env.reset()
    assert env.step(joint([0] * 4, [1] * 4))[4]["main_0"]["R_m"] == pytest.approx(0.75)


def test_an_unseeded_reset_repeats_the_infos_and_a_seeded_one_clears_them(table, binary, joint):
    env = parallel_env(*table, binary)
    first_seen, cleared = env.reset()
    assert cleared["main_0"] == {"R_m": 0, "R_g": 0, "R_t": 0, "disagree": 0}
    *_, infos = env.step(joint([1, 0, 0, 0], [0, 1, 0, 0]))
    seen, repeated = env.reset()
    assert repeated == infos
    assert data_equivalence(seen, first_seen)
    assert env.state().all()
    assert env.reset(seed=0)[1] == cleared


@both_views
def test_writing_into_what_a_step_returns_changes_nothing(make, table):
    env, untouched = make(*table, max_cycles=3), make(*table, max_cycles=3)
    actions = sampled(env, np.random.default_rng(0))
    for call in (lambda e: e.reset(), *[lambda e: e.step(actions)] * 3, lambda e: e.reset()):
        result = call(env)
        assert data_equivalence(result, call(untouched), exact=True)
        result[-1]["main_0"]["terminal_observation"] = 1
        assert "terminal_observation" not in result[-1]["main_1"]
        result[0]["main_0"][:] = 9
        env.state()[:] = 9
        for container in (*result, env.agents):
            container.clear()


def test_an_observation_holds_the_role_the_last_actions_and_the_features_statistics(joint):
    made = planted.needles(200, 3, 1)
    env = parallel_env(made.X, made.y, max_cycles=4, keep=[2], cost=[0.1, 0.2, 0.4])
    env.reset()
    seen, *_ = env.step(joint([1, 0, 0], [0, 1, 0]))
    field = dict(zip(FIELDS, np.array(list(seen.values())).T.tolist(), strict=True))
    assert field["is_guide"] == [0, 0, 0, 1, 1, 1]
    assert field["last_main"] == [1, 0, 1] * 2  # as played, with the kept feature
    assert field["last_guide"] == [0, 1, 1] * 2
    assert field["progress"] == [0.25] * 6
    assert field["is_kept"] == [0, 0, 1] * 2
    assert field["cost"] == [0.25, 0.5, 1] * 2
    assert np.argmax(field["relevance"]) == made.relevant.argmax()
    assert field["relevance_rank"][made.relevant.argmax()] == 1


def test_identical_columns_look_different_in_an_observation_of_fixed_size():
    env = parallel_env(np.tile(np.arange(6.0)[:, None], 3_000), [0, 1] * 3)
    seen = np.array(list(env.reset()[0].values()))
    assert np.unique(seen, axis=0).shape == (6_000, len(FIELDS))
    assert np.abs(seen).max() <= 1


@pytest.mark.parametrize("one", [True, 1.0, np.float32(1), np.int8(1), np.array(1), np.array([1])])
def test_an_action_may_be_of_any_numeric_type(table, binary, joint, one):
    env = parallel_env(*table, binary)
    env.reset()
    assert env.step(joint([one] * 4, [one * 0] * 4))[1]["main_0"] == 15


@pytest.mark.parametrize("action", [2, -1, 0.5, np.nan, "1", None, [0, 1], {}])
def test_a_bad_action_names_its_agent_and_plays_nothing(table, joint, action):
    env = parallel_env(*table)
    env.reset()
    with pytest.raises(ValueError, match="guide_2 must be 0 or 1"):
        env.step(joint([1] * 4, [0, 0, action, 0]))
    assert env.game.evaluations == 0
    assert env.step(joint([1] * 4, [0] * 4))[2]["main_0"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda actions: {k: a for k, a in actions.items() if k != "main_3"}, "main_3 is missing"),
        (lambda actions: {k.replace("3", "9"): a for k, a in actions.items()}, "main_3 is missing"),
        (lambda actions: {**actions, "main_4": 1}, "no agent 'main_4'"),
        (lambda actions: dict.fromkeys(actions, (0, 1)), "main_0 must be 0 or 1"),
        (lambda actions: list(actions.values()), "takes a dict"),
        (lambda actions: np.ones(8), "takes a dict"),
        (lambda actions: None, "takes a dict"),
    ],
)
def test_a_malformed_joint_action_is_explained(table, joint, change, message):
    env = parallel_env(*table)
    env.reset()
    with pytest.raises(ValueError, match=message):
        env.step(change(joint([1] * 4, [0] * 4)))


def test_a_step_outside_an_episode_or_past_the_budget_is_refused(table, joint):
    env, actions = parallel_env(*table, max_evaluations=3), joint([1] * 4, [0] * 4)
    with pytest.raises(RuntimeError, match="No episode has begun"):
        env.step(actions)
    env.reset()
    env.step(actions)
    with pytest.raises(RuntimeError, match=r"has ended: call reset\(\)"):
        env.step({})
    env.reset(seed=1)
    with pytest.raises(BudgetSpent):
        env.step(actions)


@both_views
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("steps_before", [0, 1, 2])
def test_a_copy_carries_on_as_its_original(make, table, duplicate, steps_before):
    def play(env, steps):
        rng, log = np.random.default_rng(0), [env.state(), env.render()]
        for _ in range(steps):
            log += [env.agents.copy(), None if env.agents else env.reset()]
            log.append(env.step(sampled(env, rng)))
        return log

    env = make(*table, max_cycles=2, fresh_splits=True, render_mode="ansi")
    env.reset(seed=3)
    play(env, steps_before)
    twin = duplicate(env)
    assert data_equivalence(play(twin, 5), play(env, 5), exact=True)
    assert twin.game.evaluations == env.game.evaluations == 2 * (steps_before + 5)


@pytest.mark.slow
@pytest.mark.parametrize("reward", ["linear", "knn", "trees", LogisticRegression()])
def test_every_reward_pickles_in_mid_run(table, joint, reward):
    env, actions = parallel_env(*table, reward, max_cycles=2), joint([1, 1, 0, 1], [0, 1, 1, 0])
    env.reset()
    env.step(actions)
    assert pickle.loads(pickle.dumps(env)).step(actions)[4] == env.step(actions)[4]


def test_a_dropped_environment_frees_its_table(table):
    problem = Problem(*table)
    env, alive = parallel_env(problem), weakref.ref(problem)
    env.observation_space("main_0"), env.action_space("main_0")
    del env, problem
    gc.collect()
    assert alive() is None


WIDE = """
import resource, numpy as np, feature_env
rng = np.random.default_rng(0)
env = feature_env.parallel_env(rng.normal(size=(100, 20_000)), np.arange(100) % 2)
for _ in range(3):
    env.reset()
    seen, *_ = env.step(dict(zip(env.agents, rng.integers(2, size=40_000))))
print(len(seen), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak in Linux's units")
def test_twenty_thousand_features_step_in_under_a_gibibyte():
    done = subprocess.run([sys.executable, "-c", WIDE], capture_output=True, text=True, check=True)
    agents, peak_kib = map(int, done.stdout.split())
    assert agents == 40_000
    assert peak_kib < 2**20
