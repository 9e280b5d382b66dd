"""Time the paper's method against the same episodes on scikit-learn's MLPClassifier.

    python benchmarks/paper_speed.py

Our side is a whole run of 10,000 episodes (covertype: 100, on all its rows), set-up included and
compiling excluded. scikit-learn's side is an evenly spaced sample of that run's episodes, with
the same subsets and split, on float32 inputs that were standardised beforehand. Both use one core.
"""

import argparse
import resource
import sys
import time
import warnings

import numba
import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from feature_agents.benchmark.tables import markdown
from feature_agents.policy import Budget
from feature_agents.searching import Settings, search
from feature_env import Problem
from feature_env.datasets import load_dataset
from feature_env.draws import Draws
from feature_env.rewards.lanes import LANES, load, totals
from feature_env.rewards.lanes import total as lane_sum
from feature_env.rewards.mlp.fit import EPOCHS
from feature_env.rewards.mlp.layers import add_products, five_weights

SMALLER = ["wdbc", "spambase", "coil2000", "musk2", "colon"]


@numba.njit
def multiply_and_add(rounds, zeros):
    """Fifteen independent fused multiply-adds a round, all in registers."""
    a, b, c = five_weights(zeros, 0), five_weights(zeros, 5), five_weights(zeros, 10)
    x = load(zeros, 0)
    for _ in range(rounds):
        a, b, c = add_products(a, x, a), add_products(b, x, b), add_products(c, x, c)
    return lane_sum(totals((*a, *b, *c)))


def peak_rate():
    """The most float32 operations a second that one core does."""
    rounds, zeros, times = 5_000_000, np.zeros(LANES, np.float32), []
    for _ in range(10):
        began = time.perf_counter()
        multiply_and_add(rounds, zeros)
        times.append(time.perf_counter() - began)
    return rounds * 15 * LANES * 2 / min(times)


def timed_run(data, episodes, n_jobs):
    """A run, its problem, and its seconds an episode."""
    began = time.perf_counter()
    problem = Problem(data.X, data.y)
    run = search(problem, Settings("paper", budget=Budget(episodes), n_jobs=n_jobs))
    return run, problem, (time.perf_counter() - began) / episodes


def useful_operations(problem, run):
    """The layers' multiplications and additions in a mean episode: no padding, loss or Adam."""
    train, test, _ = Draws(problem)(0)
    n_inputs = (run.history.to_frame()["size"].mean() + problem.n_features / 2) / 2
    small_layers = 5 * 2 + 2 * (problem.n_classes if problem.n_classes > 2 else 1)
    training = EPOCHS * len(train) * (2 * 5 * n_inputs + 3 * small_layers)
    return 2 * 2 * (training + len(test) * (5 * n_inputs + small_layers))


def on_scikit_learn(problem, snapshots):
    """Its seconds an episode, and its mean accuracy."""
    train, test, _ = Draws(problem)(0)
    X, y = problem.X.to_numpy(np.float32), problem.y
    scaler = StandardScaler().fit(X[train])
    X_train, X_test = scaler.transform(X[train]), scaler.transform(X[test])
    scores, began = [], time.perf_counter()
    for episode, masks, _ in snapshots:
        for mask in masks[masks.any(axis=1)]:
            model = MLPClassifier(
                (5, 2), learning_rate_init=0.01, max_iter=10, random_state=episode
            )
            model.fit(X_train.compress(mask, axis=1), y[train])
            scores.append(model.score(X_test.compress(mask, axis=1), y[test]))
    return (time.perf_counter() - began) / len(snapshots), np.mean(scores)


def measure(name, episodes, n_sampled, peak):
    data = load_dataset(name)
    run, problem, seconds = timed_run(data, episodes, n_jobs=1)
    two_cores = timed_run(data, episodes, n_jobs=2)[2]
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # before scikit-learn adds to it
    snapshots = run.history.snapshots
    middles = (np.arange(n_sampled) + 0.5) / n_sampled * len(snapshots)
    sample = [snapshots[int(middle)] for middle in middles]
    their_seconds, their_accuracy = on_scikit_learn(problem, sample)
    accuracy = np.mean([snapshot.scores for snapshot in sample])
    row = {
        "data": name,
        "episodes (sampled)": f"{episodes:,} ({n_sampled})",
        "ms an episode": f"{1e3 * seconds:.3g}",
        "scikit-learn, ms": f"{1e3 * their_seconds:,.1f}",
        "speed-up": f"{their_seconds / seconds:.0f}×",
        "two cores over one": f"{seconds / two_cores:.2f}×",
        "share of peak": f"{useful_operations(problem, run) / seconds / peak:.0%}",
        "accuracy (scikit-learn's)": f"{accuracy:.3f} ({their_accuracy:.3f})",
    }
    return row, their_seconds / seconds, memory / (2**30 if sys.platform == "darwin" else 2**20)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--episodes", type=int, default=10_000, help="on the smaller data sets")
    episodes = parser.parse_args().episodes
    warnings.simplefilter("ignore", ConvergenceWarning)
    peak = peak_rate()
    timed_run(load_dataset("wdbc"), 3, n_jobs=1)  # compile
    with threadpool_limits(1):
        tall, _, memory = measure("covertype", 100, 2, peak)
        rows, ratios, _ = zip(*(measure(name, episodes, 80, peak) for name in SMALLER), strict=True)
    print(markdown(pd.DataFrame([*rows, tall])))
    print(
        f"\nGeometric mean over the five smaller data sets: {np.exp(np.log(ratios).mean()):.0f}×."
    )
    print(f"Peak memory of the whole process on covertype: {memory:.2f} GiB.")
    print(f"One core's measured peak is {peak / 1e9:.0f} GFLOP/s; a share is over the whole run.")


if __name__ == "__main__":
    main()
