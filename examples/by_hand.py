"""The paper's agents drive the PettingZoo environment by hand.

python examples/by_hand.py
"""

import numpy as np

import feature_env
from feature_agents import EpsilonGreedy, RandomGuide, disagreement_update

EPISODES = 3_000

env = feature_env.parallel_env(dataset="wdbc", render_mode="ansi")
n_features = env.game.problem.n_features
rng = np.random.default_rng(0)
main_agents = EpsilonGreedy(n_features, rng, decay=1 - 0.5 / EPISODES)
guide_agents = RandomGuide(n_features, rng)

env.reset(seed=0)
for episode in range(EPISODES):
    main, guide = main_agents.act(), guide_agents.act()
    actions = {f"main_{i}": main[i] for i in range(n_features)}
    actions |= {f"guide_{i}": guide[i] for i in range(n_features)}
    observations, rewards, terminations, truncations, infos = env.step(actions)

    R_t = rewards["main_0"]  # the same for every main agent
    disagreement_update(main_agents.q, main, guide, R_t)
    main_agents.end_episode()

    if episode in (0, EPISODES - 1):
        print(env.render())
    env.reset()  # an episode is one step

print("The greedy subset:", *env.game.problem.names(main_agents.greedy()), sep="\n  ")
env.close()
