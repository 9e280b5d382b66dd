"""How many times faster `FeatureSelector.fit` is than the peers, each on one core.

    python benchmarks/peer_speed.py [equal-size] [default]

Times are processor seconds on the first split, with a warm cache. A peer that is still running
at `PATIENCE` times our time is stopped there. That needs a Unix timer.
"""

import signal
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import peers
import tables
from threadpoolctl import threadpool_limits

from feature_agents import FeatureSelector
from feature_agents.benchmark.tables import markdown

PATIENCE = 20


class TooSlow(BaseException):
    """Not an Exception, which cross-validation would swallow as a failed fit."""


def give_up(*_: object) -> None:
    raise TooSlow


def seconds(work: Callable, limit: float = 0) -> float:
    signal.signal(signal.SIGPROF, give_up)
    began = time.process_time()
    try:
        signal.setitimer(signal.ITIMER_PROF, limit)
        work()
    except TooSlow:
        return np.inf
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - began


def our_seconds(selector: FeatureSelector, X: np.ndarray, y: np.ndarray) -> float:
    selector.set_params(n_jobs=1, random_state=0).fit(X, y)  # warms the cache
    return seconds(partial(selector.fit, X, y))


def equal_size() -> str:
    rows = []
    for table in ("wdbc", "spambase", "musk2"):
        X, _, y, _ = tables.split(table, 0)
        for judge, model in peers.MODELS.items():
            ours = our_seconds(FeatureSelector(reward=judge, n_features_to_select=peers.SIZE), X, y)
            ratio = seconds(partial(peers.sfs, X, y, model, 0)) / ours
            rows.append({"table, judge": f"{table}, {judge}", "marfs, s": ours, "SFS": ratio})
    frame = pd.DataFrame(rows)
    frame.loc[len(frame)] = ["geometric mean", np.nan, np.exp(np.log(frame["SFS"]).mean())]
    return markdown(frame.assign(SFS=frame["SFS"].map("{:.0f}×".format)))


def default() -> str:
    rows = []
    for table in ("musk2", "madelon", "colon"):
        X, _, y, _ = tables.split(table, 0)
        ours = our_seconds(selector := FeatureSelector(), X, y)
        row = {"table": table, "reward": selector.reward_, "marfs, s": ours}
        for name, peer in {
            "SFS, to our size": partial(peers.sfs, size=int(selector.support_.sum())),
            "Boruta": peers.boruta,
            "sklearn-genetic-opt": peers.genetic,
            "RFECV": peers.rfecv,
        }.items():
            ratio = seconds(partial(peer, X, y, peers.MODELS["linear"], 0), PATIENCE * ours) / ours
            row[name] = f"{ratio:.1f}×" if np.isfinite(ratio) else f"over {PATIENCE}×"
        rows.append(row)
    return markdown(pd.DataFrame(rows))


if __name__ == "__main__":
    parts = {"equal-size": equal_size, "default": default}
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        for part in sys.argv[1:] or parts:
            print(parts[part](), flush=True)
