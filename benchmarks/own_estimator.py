"""With the user's own estimator: ten features by marfs and by forward selection (SFS).

python benchmarks/own_estimator.py
"""

from unittest.mock import patch

import pandas as pd
import peers
import tables
from records import judged, saved, standard_error

from feature_agents import FeatureSelector
from feature_agents.benchmark.tables import markdown

TABLES = ["wdbc", "spambase", "musk2"]


def measure(table: str, judge: str) -> dict:
    fits = []

    def marfs_estimator(X, y, model, seed):
        selector = FeatureSelector(model, n_features_to_select=peers.SIZE, random_state=seed)
        with patch.object(type(model), "fit", autospec=True, side_effect=type(model).fit) as fit:
            selector.fit(X, y)
        fits.append(fit.call_count)
        return selector.get_support(indices=True)

    ours, theirs = (
        pd.Series([judged(method, table, judge, seed)["score"] for seed in tables.seeds(table)])
        for method in (marfs_estimator, peers.sfs)
    )
    n_features = tables.load(table)[0].shape[1]
    return {
        "table, estimator": f"{table}, {judge}",
        "SFS": theirs.mean(),
        "marfs": ours.mean(),
        "lead": f"{(ours - theirs).mean():+.3f} ± {standard_error(ours - theirs):.3f}",
        "SFS fits": 5 * sum(n_features - chosen for chosen in range(peers.SIZE)),
        **saved(f"marfs_estimator/{table}-{judge}-fits", lambda: {"marfs fits": max(fits)}),
    }


if __name__ == "__main__":
    rows = pd.DataFrame([measure(table, judge) for table in TABLES for judge in peers.MODELS])
    print(markdown(rows), rows[["SFS", "marfs"]].mean().round(3).to_dict(), sep="\n")
