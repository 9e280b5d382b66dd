"""The scikit-learn models behind the built-in rewards' names, and the inputs that they take."""

from typing import Any

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import StandardScaler

from .arrays import Indices, Mask
from .problem import Problem

MAX_DENSE_CELLS = 1 << 23  # a larger part of a sparse table stays sparse


def make_model(name: str, problem: Problem, seed: int = 0, n_train: int | None = None) -> Any:
    """The unfitted model behind a built-in reward's name, sized for `n_train` rows.

    It takes standardised numbers, such as `model_inputs` makes from any table.
    """
    classify, n_train = problem.n_classes > 0, n_train or problem.n_rows
    if name == "linear":
        return LogisticRegression(max_iter=500) if classify else Ridge()
    if name == "knn":
        return (KNeighborsClassifier if classify else KNeighborsRegressor)(min(5, n_train))
    if name == "trees":
        return (HistGradientBoostingClassifier if classify else HistGradientBoostingRegressor)(
            learning_rate=0.2,
            max_iter=50,
            min_samples_leaf=int(np.clip(n_train // 20, 2, 20)),
            l2_regularization=1.0,
            early_stopping=False,
            random_state=seed,
        )
    if name == "mlp":
        network = MLPClassifier if classify else MLPRegressor
        model = network(
            hidden_layer_sizes=(5, 2), learning_rate_init=0.01, max_iter=10, random_state=seed
        )
        return model if classify else _on_standardised_target(model)
    raise ValueError(f"Unknown model {name!r}. Choose mlp, linear, knn, trees or an estimator.")


def _on_standardised_target(regressor: Any) -> Any:
    return TransformedTargetRegressor(regressor, transformer=StandardScaler(), check_inverse=False)


def model_inputs(
    name: str, problem: Problem, subset: Mask, train: Indices, test: Indices
) -> tuple[Any, Any]:
    """A subset's training and test rows as numbers with no gaps, scaled on the training rows."""
    encoding, rows = problem.encoding, np.concatenate([train, test])
    inputs = np.flatnonzero(encoding.inputs(subset))
    if encoding.is_sparse and len(inputs) * len(rows) > MAX_DENSE_CELLS:
        table = problem.X[:, problem.columns(subset)].tocsr()[rows].astype(float)
        np.nan_to_num(table.data, copy=False, posinf=0.0, neginf=0.0)
        if name == "trees":  # boosting takes no sparse input, and learns little from rare columns
            filled = np.bincount(table[: len(train)].indices, minlength=table.shape[1])
            fullest = np.argsort(-filled, kind="stable")[: max(1, MAX_DENSE_CELLS // len(rows))]
            table = table[:, fullest].toarray()
        else:
            table = StandardScaler(with_mean=False).fit(table[: len(train)]).transform(table)
    else:
        table = encoding.standardised(inputs, rows, len(train)).T.astype(float, order="C")
    return table[: len(train)], table[len(train) :]
