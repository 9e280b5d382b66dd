# %% [markdown]
# # 3. Why learn only on disagreement, and what ε and α do
#
# If an agent and its guide made the same choice, that choice is in both scores and cancels out of
# R_t. Paying that agent credits it with what the others did. We change one thing at a time, and
# measure the F1 of the answer against 4 planted columns among 20: 1 is exactly right.

# %%
from functools import cache, partial

import matplotlib.pyplot as plt
import numpy as np

from feature_agents import Budget, PaperPolicy, Settings, search
from feature_agents.paper import EveryoneLearnsPolicy
from feature_env import planted

EPISODES, SEEDS = 1_200, range(8)


@cache
def experiment(policy=PaperPolicy, alpha=0.01, epsilon=0.5):
    """For each seed: the answer's F1, its size, and the mean R_m of the last 200 episodes."""
    results = []
    for seed in SEEDS:
        table = planted.needles(n_rows=200, n_features=20, n_relevant=4, seed=seed)
        agents = partial(policy, alpha=alpha, epsilon=epsilon)
        run = search(
            table.problem(), Settings(agents, "linear", budget=Budget(EPISODES), seed=seed)
        )
        late_R_m = run.history.to_frame()["R_m"].tail(200).mean()
        results.append([table.recovery(run.subset), run.subset.sum(), late_R_m])
    return np.array(results)


trials = {
    "who learns": {"on disagreement": experiment(), "everyone": experiment(EveryoneLearnsPolicy)},
    "epsilon": {0: experiment(epsilon=0), 0.5: experiment(), 1: experiment(epsilon=1)},
    "alpha": {0.001: experiment(alpha=0.001), 0.01: experiment(), 1: experiment(alpha=1)},
}
for question, answers in trials.items():
    for setting, results in answers.items():
        f1, size, R_m = results.mean(axis=0)
        print(f"{question:10} {setting!s:15}  F1 {f1:.2f}  size {size:4.1f}  late R_m {R_m:.2f}")

# %%
figure, axes = plt.subplots(1, 3, figsize=(10, 3.5), sharey=True, layout="constrained")
for ax, (question, answers) in zip(axes, trials.items(), strict=True):
    for setting, results in answers.items():
        ax.bar(str(setting), results[:, 0].mean(), color="lightsteelblue")
        ax.plot([str(setting)] * len(SEEDS), results[:, 0], "k.", alpha=0.5)
    ax.set_title(question)
axes[0].set_ylabel("F1 (one dot for each seed)")
plt.show()

# %% [markdown]
# - **Who learns.** When everyone learns, half of an agent's updates say nothing about its own
#   choice. They only praise its habit, and the answer is worse on average.
# - **ε.** With no exploration an agent tries its other action only after it has been punished.
#   With ε starting at 1 the *answer* is good, but the subsets *played* on the way score less.
# - **α.** Its size counts against the starting gap between Q(0) and Q(1), about 0.5. Too small,
#   and the run ends before the gap closes. Too large, and a few lucky episodes let noise in.
#
# ## Exercise
#
# Predict the F1 of α = 0.001 with ten times the episodes, and then run it. Next give each feature
# a price, with `table.problem(cost=0.02)`. Does that cure α = 1?
