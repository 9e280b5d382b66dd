"""Tables whose relevant features are known: what the defaults find, and at what cost.

python benchmarks/known_answers.py
"""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from feature_agents import Budget, FeatureSelector, Settings, search
from feature_agents.benchmark.tables import markdown
from feature_env import planted
from feature_env.datasets import load_dataset
from feature_env.judges import judge

SEEDS = range(10, 15)
# The 20 columns of madelon that correlate strongly with another, counted from 1.
MADELON = [29, 49, 65, 106, 129, 154, 242, 282, 319, 337, 339, 379, 434, 443, 452, 454, 456, 473]
MADELON += [476, 494]


def known_tables(seed: int) -> dict:
    madelon = load_dataset("madelon")
    clusters = make_classification(
        1000, 2000, n_informative=10, n_redundant=0, shuffle=False, random_state=seed
    )
    generated = {
        "XOR among 50 noise columns": planted.xor(500, 52, 2, seed=seed),
        "10 among 2,000": planted.needles(1000, 2000, 10, seed=seed),
        "10 among 2,000, regression": planted.regression(1000, 2000, 10, seed=seed),
    }
    return {
        "madelon": (madelon.X, madelon.y, np.isin(np.arange(1, 501), MADELON)),
        **{name: (table.X, table.y, table.relevant) for name, table in generated.items()},
        "10 among 2,000, clusters": (*clusters, np.arange(2000) < 10),
    }


def recovery() -> pd.DataFrame:
    rows = []
    for seed in SEEDS:
        for name, (X, y, relevant) in known_tables(seed).items():
            chosen = FeatureSelector(random_state=seed).fit(X, y).support_
            hits, size = (chosen & relevant).sum(), chosen.sum()
            F1 = 2 * hits / (size + relevant.sum())
            rows.append({"table": name, "size": size, "precision": hits / size, "F1": F1})
    summary = pd.DataFrame(rows).groupby("table", sort=False).agg(["mean", "min"])
    return summary.set_axis([f"{b} {a}" for a, b in summary.columns], axis=1).reset_index()


def against_genetic() -> pd.DataFrame:
    rows = []
    for n_features, size in ((500, 10), (2000, 10), (500, None)):
        for seed in SEEDS[:3]:
            problem = planted.needles(3000, n_features, 10, seed=seed).problem(max_features=size)
            train, test = np.arange(1000), np.arange(1000, 3000)
            row = {"features": n_features, "limit": str(size or "none")}
            for policy, evaluations in (("paired", 2_000), ("genetic", 20_000)):
                settings = Settings(policy, "linear", budget=Budget(evaluations=evaluations))
                subset = search(problem.take(train), settings).subset
                row[f"{policy}, {evaluations:,}"] = judge(problem, subset, train, test, "linear")
            rows.append(row)
    return pd.DataFrame(rows).groupby(["features", "limit"], sort=False).mean().reset_index()


if __name__ == "__main__":
    print(markdown(recovery()), flush=True)
    print(markdown(against_genetic()))
