"""TorchRL's PPO on the full game: the main agents share one policy, and the guides toss coins.

python examples/ppo_torchrl.py
"""

import numpy as np
import torch
from tensordict.nn import InteractionType, TensorDictModule, TensorDictSequential
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss

from feature_env import EnvMaker, Game, planted

ROLLOUT = 16  # steps between updates
EPOCHS = 4


def toss_coins(observations):
    return torch.randint(2, observations.shape[:-1])


def train(make_env):
    """Spend the game's budget, and return the subset that the policy has come to favour."""
    torch.manual_seed(make_env.seed)
    # TorchRL groups the agents by name, as "main" and "guide".
    env = PettingZooWrapper(make_env("parallel"), categorical_actions=True, seed=make_env.seed)
    seen, action, value = ("main", "observation"), ("main", "action"), ("main", "value")
    n_inputs = env.observation_spec[seen].shape[-1]

    network = MLP(n_inputs, 2, num_cells=[32])
    actor = ProbabilisticActor(
        TensorDictModule(network, [seen], [("main", "logits")]),
        in_keys={"logits": ("main", "logits")},
        out_keys=[action],
        distribution_class=torch.distributions.Categorical,
        default_interaction_type=InteractionType.RANDOM,  # or a rollout would not explore
        return_log_prob=True,
    )
    critic = TensorDictModule(MLP(n_inputs, 1, num_cells=[32]), [seen], [value])
    loss = ClipPPOLoss(actor, critic, entropy_bonus=False)
    loss.set_keys(action=action, value=value, advantage=("main", "advantage"))
    loss.set_keys(value_target=("main", "target"))
    optimiser = torch.optim.Adam(loss.parameters(), lr=0.003)

    guides = TensorDictModule(toss_coins, [("guide", "observation")], [("guide", "action")])
    everyone = TensorDictSequential(actor, guides)

    for _ in range((make_env.evaluations_left or 2_000) // (2 * ROLLOUT)):
        with torch.no_grad():
            batch = env.rollout(ROLLOUT, everyone, break_when_any_done=False)
            # An episode is one step, so its return is its reward.
            batch["main", "target"] = batch["next", "main", "reward"]
            batch["main", "advantage"] = batch["main", "target"] - critic(batch)[value]
        for _ in range(EPOCHS):
            losses = loss(batch)
            optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"]).backward()
            optimiser.step()

    chances = network(env.reset()[seen]).softmax(-1)[:, 1].detach().numpy()
    return make_env.problem.resized(chances > 0.5, priority=chances)


if __name__ == "__main__":
    table = planted.needles(n_rows=300, n_features=12, n_relevant=3)
    game = Game(table.problem(cost=0.03), "linear", fresh_splits=True, max_evaluations=1_000)
    print("found  ", np.flatnonzero(train(EnvMaker(game))))
    print("planted", np.flatnonzero(table.relevant))
