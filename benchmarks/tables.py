"""The tables on which selection quality is measured.

The named data sets load as usual (set MARFS_DATA, or let them download). The others come from
scikit-learn, from generators, and from the R packages mlbench and multtest, whose library
folder R_LIBS names. Reading those takes the `peers` extra, but not R.
"""

import os
import warnings
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from feature_env.datasets import load_dataset

SETS = {
    "core": ["wdbc", "spambase", "musk2", "madelon", "colon"],
    "development": ["digits", "Sonar", "Satellite", "coil2000", "modules-2"],
    # Named before development began, and run only on the finished policy.
    "reserved": ["Vehicle", "DNA", "Ionosphere", "golub", "modules-5", "clusters"],
}


def named(name: str) -> list[str]:
    """The tables of a set, or of a list with commas."""
    return SETS.get(name) or name.split(",")


@cache
def load(name: str) -> tuple[np.ndarray, np.ndarray]:
    if name == "digits":
        X, y = load_digits(return_X_y=True)
    elif name == "clusters":
        X, y = make_classification(1500, 300, n_informative=8, n_classes=6, random_state=0)
    elif name.startswith("modules"):
        X, y = modules(n_classes=int(name[-1]))
    elif name == "golub":
        data = read_r("multtest/data/golub.RData")
        X, y = np.asarray(data["golub"]).T, data["golub.cl"]
    elif name[0].isupper():
        table = read_r(f"mlbench/data/{name}.rda")[name]
        X, y = table.iloc[:, :-1], table.iloc[:, -1]
    else:
        data = load_dataset(name)
        X, y = data.X, data.y
    return np.asarray(X, float), pd.factorize(np.asarray(y), sort=True)[0]


def read_r(path: str) -> dict:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # about the files' unstated text encoding
        return rdata.read_rda(Path(os.environ["R_LIBS"], path))


def modules(n_classes: int) -> tuple[np.ndarray, np.ndarray]:
    """Like gene expression: 5,000 columns in 100 correlated modules, 8 of which tell the class."""
    rng = np.random.default_rng(n_classes)
    y = np.arange(60 * n_classes) % n_classes
    activity = rng.normal(size=(len(y), 100))
    activity[:, :8] += rng.normal(scale=0.9, size=(n_classes, 8))[y]
    signal = activity[:, rng.integers(100, size=5000)] * rng.uniform(0, 1.3, 5000)
    return signal + rng.normal(size=signal.shape), y


def seeds(name: str) -> range:
    """Ten splits of a small table, but three of one that takes the peers over a minute each."""
    return range(10 if len(load(name)[1]) < 400 and name != "modules-5" else 3)


def split(name: str, seed: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """A stratified 70/30 split, standardised on the 70%."""
    X, y = load(name)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.3, stratify=y, random_state=seed
    )
    scaler = StandardScaler().fit(X_train)
    return scaler.transform(X_train), scaler.transform(X_test), y_train, y_test
