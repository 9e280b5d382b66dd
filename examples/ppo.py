"""Stable-Baselines3's PPO on the Gymnasium view: one agent chooses the whole subset.

python examples/ppo.py
marfs bench --policy examples/ppo.py:train
"""

import numpy as np
import torch
from stable_baselines3 import PPO

from feature_env import EnvMaker, Game, planted

ROLLOUT = 32  # steps between updates


def train(make_env):
    """Spend the game's budget, and return the subset that the policy has come to favour."""
    problem, budget = make_env.problem, make_env.evaluations_left or 2_000
    rollout = min(ROLLOUT, budget)
    env = make_env("single", max_cycles=1)
    model = PPO(
        "MlpPolicy",
        env,
        learning_rate=0.005,
        n_steps=rollout,
        batch_size=rollout,
        n_epochs=4,
        gamma=0,  # no step affects a later one
        policy_kwargs={"net_arch": [16]},
        seed=make_env.seed,
        device="cpu",
    )
    # Start at a size that the problem allows: the game trims larger subsets at random.
    start = min(0.5, problem.max_features / problem.n_features)
    torch.nn.init.constant_(model.policy.action_net.bias, np.log(start / (1 - start)))
    model.learn(budget // rollout * rollout)  # whole rollouts, or PPO would pass the budget

    observation, _ = model.policy.obs_to_tensor(env.reset()[0])
    chances = model.policy.get_distribution(observation).distribution.probs[0].detach().numpy()
    return problem.resized(chances > start, priority=chances)


if __name__ == "__main__":
    table = planted.needles(n_rows=300, n_features=12, n_relevant=3)
    game = Game(table.problem(cost=0.03), "linear", fresh_splits=True, max_evaluations=2_000)
    print("found  ", np.flatnonzero(train(EnvMaker(game))))
    print("planted", np.flatnonzero(table.relevant))
