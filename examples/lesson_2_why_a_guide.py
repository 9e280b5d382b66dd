# %% [markdown]
# # 2. Why a guide
#
# Without a guide, each agent adds α R_m to the value of whatever it did. A score is nearly always
# positive, so every action is praised, and the one taken most often gains most. The guide's score
# is a *baseline*: R_t = R_m − R_g is positive only if main did better than tossing coins.
#
# We plant 5 useful columns among 30, so that we know the answer.

# %%
import matplotlib.pyplot as plt
import numpy as np

from feature_agents import Budget, Settings, search
from feature_env import planted

EPISODES, SEEDS = 2_000, range(5)
REWARD = "linear"  # 0 is no better than guessing, and 1 is perfect

curves, found = {}, {}
for policy in ("paper", "no-guide"):
    R_m, hits = [], []
    for seed in SEEDS:
        table = planted.needles(n_rows=300, n_features=30, n_relevant=5, seed=seed)
        run = search(table.problem(), Settings(policy, REWARD, budget=Budget(EPISODES), seed=seed))
        R_m.append(run.history.to_frame()["R_m"].rolling(100).mean())
        hits.append(np.sum(run.subset & table.relevant))
    curves[policy], found[policy] = np.array(R_m), np.mean(hits)
    print(f"{policy:8} finds {found[policy]:.1f} of the 5 planted columns, on average")

# %%
figure, ax = plt.subplots(figsize=(7, 4), layout="constrained")
for colour, (policy, runs) in zip(("C0", "C1"), curves.items(), strict=True):
    ax.plot(runs.T, colour, alpha=0.2)
    ax.plot(runs.mean(axis=0), colour, linewidth=2.5, label=policy)
ax.set(xlabel="episode", ylabel="R_m, mean of 100 episodes", title="With and without a guide")
ax.legend()
plt.show()

# %% [markdown]
# Both start alike. Without a guide, the agents only grow surer of the choice that they began with.
#
# ## Exercise
#
# The guide doubles the cost of an episode. Subclass `feature_agents.paper.NoGuidePolicy` so that
# its `tell` subtracts the mean of all earlier R_m, and pass the class as the policy. Does this
# free baseline do as well as the guide?
