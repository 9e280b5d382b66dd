# %% [markdown]
# # 1. One episode by hand
#
# Each of six features has two agents. Its **main** agent learns whether to select it, and its
# **guide** tosses a coin. We play one episode and work out the paper's equations 1 to 5.

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_breast_cancer

import feature_env

X, y = load_breast_cancer(return_X_y=True, as_frame=True)
names = ["mean radius", "mean texture", "mean symmetry"]
names += ["texture error", "smoothness error", "worst concavity"]
# A subset's score is the accuracy of a logistic regression that is given only those columns.
env = feature_env.parallel_env(X[names], y, "linear", scoring="accuracy", render_mode="rgb_array")
env.reset(seed=0)

rng = np.random.default_rng(7)
epsilon, decay, alpha = 0.5, 0.99995, 0.01
# Each main agent has two values: Q(0) for leaving its feature out, and Q(1) for selecting it.
q = np.column_stack([rng.uniform(0, 1, 6), rng.uniform(0, 0.05, 6)])

# %% [markdown]
# **Equation 1.** Each main agent draws x from U(0, 1). If ε > x it explores: it tosses a coin.
# Otherwise it selects its feature if Q(1) ≥ Q(0).

# %%
main = []
print(f"Equation 1, with epsilon = {epsilon}")
for name, (q0, q1) in zip(names, q, strict=True):
    x = rng.random()
    explores = epsilon > x
    main.append(int(rng.integers(2) if explores else q1 >= q0))
    reason = "explores" if explores else "is greedy"
    print(f"  {name:17} Q(0) = {q0:.4f}  Q(1) = {q1:.4f}  x = {x:.3f}  {reason:9} -> {main[-1]}")

# %% [markdown]
# **Equation 2.** ε shrinks a little, for the next episode.
#
# **Equation 3.** Each guide tosses a coin.

# %%
print(f"Equation 2: epsilon = {epsilon} * {decay} = {epsilon * decay}")
guide = rng.integers(2, size=6).tolist()
print(f"Equation 3: guide = {guide}, against main = {main}")

# %% [markdown]
# **Equation 4.** The environment fits a model to each subset, and scores both on the same other
# rows. The main agents are paid the difference.

# %%
actions = {f"main_{i}": main[i] for i in range(6)} | {f"guide_{i}": guide[i] for i in range(6)}
_, rewards, _, _, infos = env.step(actions)
R_m, R_g, R_t = infos["main_0"]["R_m"], infos["main_0"]["R_g"], rewards["main_0"]
print(f"Equation 4: R_t = R_m - R_g = {R_m:.4f} - {R_g:.4f} = {R_t:+.4f}")

# %% [markdown]
# **Equation 5.** An agent that agreed with its guide did nothing to make the scores differ, so
# it learns nothing. Each of the others adds α R_t to the value of the action that it took.

# %%
new_q = q.copy()
print(f"Equation 5, with alpha * R_t = {alpha} * {R_t:+.4f} = {alpha * R_t:+.6f}")
for i, (name, action) in enumerate(zip(names, main, strict=True)):
    if action == guide[i]:
        print(f"  {name:17} agrees with its guide")
    else:
        new_q[i, action] += alpha * R_t
        print(f"  {name:17} Q({action}): {q[i, action]:.6f} -> {new_q[i, action]:.6f}")

# %%
figure, ax = plt.subplots(figsize=(9, 4.5), layout="constrained")
ax.imshow(env.render())
ax.set_axis_off()
plt.show()

# %% [markdown]
# ## Exercise
#
# All the agents that disagreed got the same R_t, the useful ones and the useless ones alike.
# Why can many episodes tell them apart, when one cannot? And if every episode moved an agent as
# far as this one did, how many would "mean radius" need until its Q(1) passed its Q(0)?
