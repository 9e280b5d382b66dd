"""Make an estimator that names columns, as a `ColumnTransformer` does, fit a subset of them."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import OneToOneFeatureMixin
from sklearn.compose import ColumnTransformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.pipeline import Pipeline

from .arrays import Indices, Mask


class Columns(NamedTuple):
    """The columns that an estimator was written for, and those of them that it will get.

    `in_place` is False behind a step that makes new columns: only names mean anything there.
    """

    names: pd.Index
    kept: Mask
    in_place: bool = True


def narrow(estimator: Any, columns: Columns) -> None:
    """Rewrite, in place, every list of columns inside an unfitted `estimator`."""
    if isinstance(estimator, Pipeline):
        for _, step in estimator.steps:
            narrow(step, columns)
            columns = columns._replace(in_place=columns.in_place and _keeps_columns(step))
    elif isinstance(estimator, ColumnTransformer):
        estimator.transformers = [
            (name, transformer, _narrow_branch(transformer, wanted, columns))
            for name, transformer, wanted in estimator.transformers
        ]
    elif isinstance(estimator, list | tuple):  # the members of a union or an ensemble
        for member in estimator:
            narrow(member, columns)
    elif hasattr(estimator, "get_params") and not isinstance(estimator, type):
        for name, value in estimator.get_params(deep=False).items():
            if name == "categorical_features" and np.ndim(value) == 1:
                estimator.set_params(categorical_features=_narrowed(value, columns) or None)
            elif name == "monotonic_cst" and value is not None:
                estimator.set_params(monotonic_cst=_narrowed_values(value, columns))
            else:
                narrow(value, columns)


def _keeps_columns(step: Any) -> bool:
    one_to_one = OneToOneFeatureMixin | SimpleImputer | KNNImputer
    return step is None or isinstance(step, str | one_to_one)


def _narrow_branch(transformer: Any, wanted: Any, columns: Columns) -> Any:
    """Narrow one transformer of a `ColumnTransformer`, and return the columns that it now reads."""
    if callable(wanted):  # picks by dtype or pattern from whatever it is given
        narrow(transformer, columns._replace(in_place=False))
        return wanted
    if not columns.in_place:
        narrow(transformer, columns)
    else:
        positions = _positions(wanted, columns.names)
        narrow(transformer, Columns(columns.names[positions], columns.kept[positions]))
    remaining = _narrowed(wanted, columns)
    # A lone name or position hands the transformer a 1-D column, as text vectorisers need.
    return remaining[0] if np.isscalar(wanted) and remaining else remaining


def _narrowed(wanted: Any, columns: Columns) -> Any:
    """What is left of `wanted`: names stay names, and anything else becomes positions."""
    listed = [] if isinstance(wanted, slice) else np.atleast_1d(wanted).tolist()
    if listed and isinstance(listed[0], str):
        dropped = set(columns.names[~columns.kept])
        return [name for name in listed if name not in dropped]
    if not columns.in_place:
        return listed or wanted
    positions = _positions(wanted, columns.names)
    return (np.cumsum(columns.kept) - 1)[positions[columns.kept[positions]]].tolist()


def _narrowed_values(values: Any, columns: Columns) -> Any:
    """Narrow a setting that holds a value for each column, in a dict by name or in a list."""
    if isinstance(values, dict):
        return {name: values[name] for name in _narrowed(list(values), columns)}
    return np.asarray(values)[columns.kept] if columns.in_place else values


def _positions(wanted: Any, names: pd.Index) -> Indices:
    everything: Indices = np.arange(len(names))
    if isinstance(wanted, slice):
        by_name = isinstance(wanted.start, str) or isinstance(wanted.stop, str)
        span: slice = names.slice_indexer(wanted.start, wanted.stop) if by_name else wanted
        return everything[span]
    listed: list[Any] = np.atleast_1d(wanted).tolist()
    if listed and isinstance(listed[0], str):
        return everything[[names.get_loc(name) for name in listed if name in names]]
    return everything[listed]
