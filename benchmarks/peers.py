"""The selectors that people use today. Each maps (X, y, model, seed) to column numbers."""

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import RFE, RFECV, SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

SIZE = 10
MODELS = {"linear": LogisticRegression(max_iter=500), "knn": KNeighborsClassifier(5)}


def reward_for(model):
    """The built-in reward that corresponds to a judge."""
    return "linear" if isinstance(model, LogisticRegression) else "knn"


def forest(X, y, model, seed):
    importances = RandomForestClassifier(random_state=seed).fit(X, y).feature_importances_
    return np.argsort(-importances)[:SIZE]


def mrmr(X, y, model, seed):
    from mrmr import mrmr_classif

    return mrmr_classif(pd.DataFrame(X), pd.Series(y), SIZE, n_jobs=1, show_progress=False)


def relieff(X, y, model, seed):
    from skrebate import ReliefF

    rows = np.random.default_rng(seed).permutation(len(y))[:500]
    varying = np.flatnonzero(np.ptp(X[rows], axis=0))  # it divides by each column's range
    fitted = ReliefF().fit(X[rows][:, varying], y[rows])
    return varying[fitted.top_features_[:SIZE]]


def rfe(X, y, model, seed):
    selector = RFE(with_importances(model, seed), n_features_to_select=SIZE, step=0.1)
    return selector.fit(X, y).get_support(indices=True)


def sfs(X, y, model, seed, size=SIZE):
    selector = SequentialFeatureSelector(
        model, n_features_to_select=size, scoring="balanced_accuracy"
    )
    return selector.fit(X, y).get_support(indices=True)


def rfecv(X, y, model, seed):
    selector = RFECV(with_importances(model, seed), scoring="balanced_accuracy")
    return selector.fit(X, y).get_support(indices=True)


def boruta(X, y, model, seed):
    from boruta import BorutaPy

    trees = RandomForestClassifier(class_weight="balanced", max_depth=5)  # as its manual advises
    return np.flatnonzero(
        BorutaPy(trees, n_estimators="auto", random_state=seed).fit(X, y).support_
    )


def genetic(X, y, model, seed):
    from sklearn_genetic import GAFeatureSelectionCV

    selector = GAFeatureSelectionCV(model, scoring="balanced_accuracy", verbose=False)
    return np.flatnonzero(selector.fit(X, y).support_)


def with_importances(model, seed):
    """Elimination needs importances. Neighbours have none, so a forest stands in."""
    is_linear = isinstance(model, LogisticRegression)
    return model if is_linear else RandomForestClassifier(random_state=seed)
