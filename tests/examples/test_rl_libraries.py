"""Real RL libraries on the environment. Each test needs its library's extra."""

import numpy as np
import pytest

from feature_env import EnvMaker, Game, main_agents_env, parallel_env, planted

pytestmark = [
    pytest.mark.slow,
    pytest.mark.filterwarnings("ignore:PettingZoo in TorchRL is tested using version"),
]


class RecordedGame(Game):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.R_m = []

    def evaluate(self, masks):
        scores = super().evaluate(masks)
        self.R_m.append(scores[0])
        return scores


@pytest.mark.parametrize(
    ("script", "library", "budget"),
    [
        ("ppo", "stable_baselines3", 1_000),
        ("ppo_supersuit", "supersuit", 2_000),
        ("ppo_torchrl", "torchrl", 800),
    ],
)
def test_ppo_learns_a_planted_problem_better_than_random_play(run_script, script, library, budget):
    pytest.importorskip(library)
    table = planted.needles(300, 10, 3, seed=1)
    problem = table.problem(cost=0.03)
    game = RecordedGame(problem, "linear", fresh_splits=True, max_evaluations=budget, seed=1)
    subset = run_script(f"examples/{script}.py", name=script).train(EnvMaker(game))

    coins = np.random.default_rng(0).random((200, 1, 10)) < 0.5
    at_random = Game(problem, "linear", fresh_splits=True, seed=1)
    random_play = [at_random.evaluate(mask)[0] for mask in coins]
    assert np.mean(game.R_m[-100:]) > np.mean(random_play) + np.std(random_play)
    assert table.recovery(subset) >= 0.75
    assert 0.9 * budget < game.evaluations <= budget


def test_supersuits_copies_keep_their_infos_and_draw_their_own_guides():
    supersuit = pytest.importorskip("supersuit")
    env = main_agents_env(dataset="wdbc", reward="linear")
    env.reset(seed=0)
    copies = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(env), 3)
    copies.reset()
    for _ in range(3):
        _, rewards, _, _, infos = copies.step(np.ones(90, int))
        assert rewards == pytest.approx([info["R_t"] for info in infos], abs=1e-6)
        assert len({info["R_g"] for info in infos}) == 3


def test_torchrl_groups_the_agents_and_accepts_their_specs():
    envs = pytest.importorskip("torchrl.envs")
    env = parallel_env(planted.needles(60, 3, 1).problem())
    wrapped = envs.PettingZooWrapper(env, return_state=True)
    assert wrapped.group_map == {"main": env.possible_agents[:3], "guide": env.possible_agents[3:]}
    envs.check_env_specs(wrapped)


@pytest.mark.parametrize("make", [parallel_env, main_agents_env])
@pytest.mark.parametrize("max_cycles", [1, 3])
def test_rllibs_wrapper_and_checker_accept_it(make, max_cycles):
    rllib = pytest.importorskip("ray.rllib.env")
    import ray
    from ray.rllib.utils.pre_checks.env import check_multiagent_environments

    env = make(dataset="wdbc", max_cycles=max_cycles)
    wrapped = rllib.ParallelPettingZooEnv(env)
    check_multiagent_environments(wrapped)

    wrapped.reset(seed=0)
    # RLlib's Dict space sorts main_10 before main_2.
    actions = {agent: int(agent == "main_2") for agent in wrapped.action_space}
    _, _, terminated, _, _ = wrapped.step(actions)
    assert np.flatnonzero(env.state()).tolist() == [2]
    assert terminated["__all__"] == (max_cycles == 1)
    assert not ray.is_initialized()
