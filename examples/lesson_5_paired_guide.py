# %% [markdown]
# # 5. From the random guide to the paired one
#
# A random guide is a fair yardstick only at the start. Once the main agents have learned a little,
# they beat it in most episodes. R_t is then positive whatever one agent does, so equation 5 pays
# each agent for the action that it takes most often, right or wrong. The agents **lock in**.
#
# We let the paper's agents play a table with 5 planted columns among 30, where each feature has a
# small price, and watch each agent's preference Q(1) − Q(0).

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from feature_agents import PaperPolicy
from feature_agents.paired.learner import PairedLearner
from feature_env import Game, planted

EPISODES, SEEDS = 2_000, range(5)


def play(game, ask, tell, preferences):
    """Each episode's R_t, and the agents' preferences after it: above 0 means "select"."""
    R_t, wanted = [], []
    for _ in range(EPISODES):
        masks = ask()
        scores = game.evaluate(masks)
        tell(masks, scores)
        R_t.append(scores[0] - scores[1])
        wanted.append(preferences().copy())
    return np.array(R_t), np.array(wanted)


# %% [markdown]
# **The cure** is a guide that is as good as main. Each agent has a probability p = sigmoid(θ), and
# draws one u from U(0, 1). Main selects if u < p, and the guide if 1 − u < p. Both follow the same
# policy, so R_t averages zero, and it is positive only if main was right where the two disagreed.
# The learner also keeps each p away from 0 and 1, so that no agent stops exploring.
#
# We stop the paper's agents half way, and carry on twice from their answer: with the random guide,
# and with the paired one.


# %%
def experiment(seed):
    table = planted.needles(n_rows=300, n_features=30, n_relevant=5, seed=seed)
    game = Game(table.problem(cost=0.02), "linear", fresh_splits=True, seed=seed)
    rng = np.random.default_rng(seed)

    paper = PaperPolicy(game.problem, rng)
    paper_parts = paper.ask, paper.tell, lambda: paper.main.q[:, 1] - paper.main.q[:, 0]
    runs = {"first half": play(game, *paper_parts)}
    paired = PairedLearner(np.where(paper.subset(), 3.0, -3.0), rng, rate=0.1)  # p = 0.95 or 0.05
    runs["random guide"] = play(game, *paper_parts)
    runs["paired guide"] = play(game, paired.act, paired.learn, lambda: paired.theta)
    return table.relevant, runs


experiments = [experiment(seed) for seed in SEEDS]
mistakes, mean_R_t = {}, {}
for name in ("first half", "random guide", "paired guide"):
    mistakes[name] = [int(np.sum((runs[name][1][-1] > 0) != truth)) for truth, runs in experiments]
    mean_R_t[name] = np.mean([runs[name][0] for _, runs in experiments])
    print(f"{name:12}  mean R_t {mean_R_t[name]:+.2f}  wrong agents, by seed: {mistakes[name]}")

# %%
shown = np.argmax(mistakes["first half"])  # the seed with most to repair
truth, runs = experiments[shown]
was_wrong = (runs["first half"][1][-1] > 0) != truth
figure, axes = plt.subplots(2, 3, figsize=(11, 5.5), height_ratios=[2, 1], layout="constrained")
for (top, bottom), (name, (R_t, wanted)) in zip(axes.T, runs.items(), strict=True):
    top.plot(wanted[:, ~was_wrong], "silver", linewidth=0.8)
    top.plot(wanted[:, was_wrong], "C3")
    top.set(title=name, ylabel="θ" if name == "paired guide" else "Q(1) − Q(0)")
    bottom.plot(pd.Series(R_t).rolling(100).mean())
    bottom.set(xlabel="episode", ylabel="R_t, mean of 100", ylim=(-0.1, 0.6))
    for ax in (top, bottom):
        ax.axhline(0, color="black", linewidth=0.8)
figure.suptitle("Red: the agents that were wrong half way. A line that crosses 0 changes its mind.")
plt.show()

# %% [markdown]
# Under the random guide, wrong agents grow *surer*. Under the paired guide they change their minds.
# This learner is the core of the default policy, `"paired"`.
#
# ## Exercise
#
# Say main leads the random guide by L on average, an agent selects with probability p, and its
# feature adds g to the score. Show that the expected step of Q(1) − Q(0) is α/2 × (g + (2p − 1) L),
# where L leaves out this feature. With ε = 0.4 and L = 0.3, which useful features stay locked out?
