# %% [markdown]
# # 6. Write an agent and benchmark it
#
# A policy asks for subsets and is told their scores. It needs no base class and no registration.
# This one is the cross-entropy method: draw a batch of subsets, and move each feature's
# probability toward its share in the best few.

# %%
import matplotlib.pyplot as plt
import numpy as np

from feature_agents.benchmark import Task, benchmark
from feature_env import planted


class CrossEntropy:
    def __init__(self, problem, rng):  # the problem holds training rows only
        self.rng, self.size = rng, problem.max_features
        self.p = np.full(problem.n_features, self.size / problem.n_features)

    def ask(self):  # bool [k, N]: the subsets to score, all on the same split
        return self.rng.random((40, len(self.p))) < self.p

    def tell(self, masks, scores):  # float [k]: higher is better
        elite = masks[np.argsort(scores)[-8:]]
        self.p = np.clip(0.7 * self.p + 0.3 * elite.mean(axis=0), 0.01, 0.95)

    def subset(self):  # bool [N]: the answer so far
        return self.p >= np.sort(self.p)[-self.size]


# %% [markdown]
# One good run proves little. The benchmark gives every policy the same splits, seeds, size limit
# and number of evaluations, and judges each answer on rows that the policy could not reach.

# %%
tasks = [
    Task("needles", planted.needles(400, 60, 5), max_features=5, evaluations=800),
    Task("copies", planted.copies(400, 60, 4), max_features=4, evaluations=800),
]
results = benchmark([CrossEntropy, "random", "paper", "paired"], tasks, seeds=5, n_jobs=1)
board = results.leaderboard.set_index("policy")
print(board[["iqm", "low", "high", "recovery", "evaluations"]].round(2))
beats = results.beats.query("policy == 'CrossEntropy'").set_index("other")["probability"]
print(f"\nThe probability that CrossEntropy beats each {beats.round(2).to_string()}")

# %% [markdown]
# `iqm` is the mean of the middle half of the held-out scores, scaled so that 0 is no features and
# 1 is the planted answer. Where two intervals overlap widely, these runs do not name a winner.

# %%
figure, ax = plt.subplots(figsize=(7, 3), layout="constrained")
ax.hlines(board.index, board["low"], board["high"])
ax.plot(board["iqm"], board.index, "o")
ax.invert_yaxis()
ax.set(xlabel="normalised held-out score, with its 95% interval", title="The leaderboard")
plt.show()

# %% [markdown]
# ## Exercise
#
# Add `Task("xor", planted.xor(600, 30), "knn", max_features=4)`, in which two features say nothing
# apart and everything together. Does your agent find them? Improve it, save the class in
# `agent.py`, and try it on tasks that you did not tune it to:
# `marfs bench --policy agent.py:CrossEntropy --policy paired`.
