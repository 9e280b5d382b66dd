"""Saved measurements, so that a long benchmark resumes."""

import json
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from peers import MODELS
from sklearn.base import clone
from sklearn.metrics import balanced_accuracy_score
from tables import split

FOLDER = Path("runs/benchmarks")


def saved(key: str, measure: Callable[[], dict]) -> dict:
    """Measure once. Delete the file under runs/benchmarks to measure again."""
    path = FOLDER / f"{key}.json"
    if not path.exists():
        record = measure()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record))
    return json.loads(path.read_text())


def judged(select: Callable, table: str, judge: str, seed: int, *, shared: bool = False) -> dict:
    """Select on 70% of a table, and score the judge's balanced accuracy on the other 30%.

    A `shared` selection does not depend on the judge, so it is made once for both.
    """
    X_train, X_test, y_train, y_test = split(table, seed)

    def measure() -> dict:
        began = time.process_time()
        columns = select(X_train, y_train, clone(MODELS[judge]), seed)
        return {"columns": sorted(map(int, columns)), "seconds": time.process_time() - began}

    with warnings.catch_warnings(action="ignore"):  # the peers' convergence warnings
        record = saved(f"{select.__name__}/{table}-{'any' if shared else judge}-{seed}", measure)
        columns = record["columns"]
        score = 1 / len(np.unique(y_test))
        if columns:
            model = clone(MODELS[judge]).fit(X_train[:, columns], y_train)
            score = balanced_accuracy_score(y_test, model.predict(X_test[:, columns]))
    row = {"table": table, "judge": judge, "seed": seed, "method": select.__name__}
    return row | {"score": score, "size": len(columns), "seconds": record["seconds"]}


def standard_error(values: pd.Series) -> float:
    return float(values.std() / len(values) ** 0.5)
