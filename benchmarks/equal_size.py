"""Ten features each: the default policy beside five peers, judged on rows that none saw.

python benchmarks/equal_size.py [core] [development] [reserved] [TABLE,TABLE,...]
"""

import sys

import pandas as pd
import peers
import tables
from records import judged, standard_error

from feature_agents import FeatureSelector
from feature_agents.benchmark.tables import markdown

SHARED = (peers.forest, peers.mrmr, peers.relieff)  # these do not depend on the judge
WIDEST_FOR_SFS = 200


def marfs(X, y, model, seed):
    reward = peers.reward_for(model)
    selector = FeatureSelector(reward=reward, n_features_to_select=peers.SIZE, random_state=seed)
    return selector.fit(X, y).get_support(indices=True)


def measure(table: str) -> list[dict]:
    is_narrow = tables.load(table)[0].shape[1] <= WIDEST_FOR_SFS
    return [
        judged(method, table, judge, seed, shared=method in SHARED)
        for judge in peers.MODELS
        for seed in tables.seeds(table)
        for method in (*SHARED, peers.rfe, *[peers.sfs] * is_narrow, marfs)
    ]


def summary(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for (table, judge), group in runs.groupby(["table", "judge"], sort=False):
        scores = group.pivot_table("score", "seed", "method", sort=False)
        means = scores.drop(columns="marfs").mean()
        lead = scores["marfs"] - scores[means.idxmax()]
        rows.append(
            {"table, judge": f"{table}, {judge}", **means, "best peer": means.max()}
            | {"marfs": scores["marfs"].mean()}
            | {"lead": f"{lead.mean():+.3f} ± {standard_error(lead):.3f}"}
        )
    frame = pd.DataFrame(rows)
    mean = frame.mean(numeric_only=True, skipna=False)
    return pd.concat([frame, pd.DataFrame([{"table, judge": "mean", **mean}])])


if __name__ == "__main__":
    for name in sys.argv[1:] or tables.SETS:
        runs = pd.DataFrame([run for table in tables.named(name) for run in measure(table)])
        print(f"{name}\n\n{markdown(summary(runs))}", flush=True)
