# %% [markdown]
# # 4. The search score flatters
#
# Here the labels are shuffled: no column says anything about them, and no model can be right more
# than half the time on new rows. We search anyway, with the paper's method and its network.

# %%
import matplotlib.pyplot as plt
import numpy as np

from feature_agents import Budget, Settings
from feature_agents.estimating import estimate
from feature_env import planted

N_ROWS, N_TABLES = 60, 4

results = []
for seed in range(N_TABLES):
    noise = planted.pure_noise(N_ROWS, n_features=100, seed=seed)
    result = estimate(noise.problem(), Settings("paper", budget=Budget(2_000), seed=seed))
    results.append(result)
    print(
        f"table {seed}: best R_m {result.run.history.best_score:.2f}, "
        f"held out {result.score:.2f} (95% interval {result.low:.2f} to {result.high:.2f})"
    )

# %% [markdown]
# Every R_m came from rows that the *network* was not trained on. But the *search* looked at those
# same 18 rows thousands of times, and the best of thousands of guesses is a good one.
#
# `estimate` sets rows aside before the search begins, repeats the whole search without them, and
# only then scores its answer on them. It does so for each of several folds.

# %%
figure, (left, right) = plt.subplots(1, 2, figsize=(10, 4), sharey=True, layout="constrained")
for number, result in enumerate(results):
    best_so_far = result.run.history.to_frame()["R_m"].cummax()
    left.semilogx(np.arange(len(best_so_far)) + 1, best_so_far, f"C{number}")
    right.vlines(number, result.low, result.high, f"C{number}")
    right.plot(number, result.score, f"C{number}o")
for ax in (left, right):
    ax.axhline(0.5, color="grey", linestyle=":")
left.set(xlabel="episode", ylabel="accuracy", title="Search score: the best R_m so far")
right.set(xlabel="table", xticks=range(N_TABLES), title="Held-out score, with its 95% interval")
plt.show()

# %% [markdown]
# As we read the paper, its accuracies are the reward itself: search scores. Report held-out ones.
#
# ## Exercise
#
# A coin guesses 18 labels. Use `scipy.stats.binom` to find the median of its best accuracy in 2,000
# tries, and compare that with the left panel. Predict the same for `N_ROWS = 600`, and run it.
