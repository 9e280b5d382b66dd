"""With no size given: the held-out score beside all features', and the size beside two peers'.

    python benchmarks/free_size.py [core] [development] [reserved] [TABLE,TABLE,...]

RFECV (on logistic regression) and Boruta take minutes a table, so their sizes come from the
first split of the core tables.
"""

import sys

import pandas as pd
import peers
import tables
from records import judged, standard_error

from feature_agents import FeatureSelector
from feature_agents.benchmark.tables import markdown


def marfs_free(X, y, model, seed):
    selector = FeatureSelector(reward=peers.reward_for(model), random_state=seed)
    return selector.fit(X, y).get_support(indices=True)


def everything(X, y, model, seed):
    return range(X.shape[1])


def measure(table: str, judge: str) -> dict:
    ours, whole = (
        pd.DataFrame([judged(method, table, judge, seed) for seed in tables.seeds(table)])
        for method in (marfs_free, everything)
    )
    lead = ours["score"] - whole["score"]
    row = {
        "table, judge": f"{table}, {judge}",
        "all features": whole["score"].mean(),
        "marfs": ours["score"].mean(),
        "lead": f"{lead.mean():+.3f} ± {standard_error(lead):.3f}",
        "columns": whole["size"][0],
        "marfs keeps": round(ours["size"].mean()),
    }
    if table in tables.SETS["core"]:
        for name, method in (("RFECV", peers.rfecv), ("Boruta", peers.boruta)):
            row[f"{name} keeps"] = judged(method, table, "linear", 0)["size"]
    return row


if __name__ == "__main__":
    for name in sys.argv[1:] or tables.SETS:
        rows = pd.DataFrame(
            [measure(t, judge) for t in tables.named(name) for judge in peers.MODELS]
        )
        print(f"{name}\n\n{markdown(rows)}\nMean sizes:", flush=True)
        print(rows.filter(like="keeps").mean().round(1).to_dict(), end="\n\n")
