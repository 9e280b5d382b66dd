"""Stable-Baselines3's PPO through SuperSuit: all main agents share one policy.

python examples/ppo_supersuit.py
marfs bench --policy examples/ppo_supersuit.py:train
"""

import numpy as np
import supersuit
from stable_baselines3 import PPO
from stable_baselines3.common.utils import set_random_seed

from feature_env import EnvMaker, Game, planted

COPIES = 2
ROLLOUT = 16  # steps of each copy between updates


def train(make_env):
    """Spend the game's budget, and return the subset that the policy has come to favour."""
    env = make_env("main", only_on_disagreement=True)
    # Seed before wrapping: SuperSuit's vector environment has no seed() for PPO(seed=...) to call.
    observations, _ = env.reset(seed=make_env.seed)
    set_random_seed(make_env.seed)
    # To PPO, each agent of each copy is an environment of its own.
    agents = supersuit.pettingzoo_env_to_vec_env_v1(env)
    agents = supersuit.concat_vec_envs_v1(agents, COPIES, base_class="stable_baselines3")

    model = PPO(
        "MlpPolicy",
        agents,
        learning_rate=0.003,
        n_steps=ROLLOUT,
        batch_size=ROLLOUT * agents.num_envs,
        n_epochs=4,
        gamma=0,  # no step affects a later one
        policy_kwargs={"net_arch": [32]},
        device="cpu",
    )
    rollouts = (make_env.evaluations_left or 2_000) // (2 * COPIES * ROLLOUT)
    model.learn(rollouts * ROLLOUT * agents.num_envs)

    seen, _ = model.policy.obs_to_tensor(np.array(list(observations.values())))
    chances = model.policy.get_distribution(seen).distribution.probs[:, 1].detach().numpy()
    return make_env.problem.resized(chances > 0.5, priority=chances)


if __name__ == "__main__":
    table = planted.needles(n_rows=300, n_features=12, n_relevant=3)
    game = Game(table.problem(cost=0.03), "linear", fresh_splits=True, max_evaluations=2_000)
    print("found  ", np.flatnonzero(train(EnvMaker(game))))
    print("planted", np.flatnonzero(table.relevant))
