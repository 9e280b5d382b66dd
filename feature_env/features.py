"""Which columns make up each feature. A feature is one column, or a group that goes together."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches
from typing import Any

import numpy as np

from .arrays import Indices


def column_positions(wanted: Any, names: Sequence[str], argument: str) -> list[int]:
    """Find columns that are given by name, by position or as a boolean mask."""
    wanted = [wanted] if isinstance(wanted, str) or not isinstance(wanted, Iterable) else [*wanted]
    if wanted and all(isinstance(item, bool | np.bool_) for item in wanted):
        if len(wanted) != len(names):
            raise ValueError(f"{argument} has {len(wanted)} flags for {len(names)} columns.")
        return [position for position, flag in enumerate(wanted) if flag]
    return [_position(item, names, argument) for item in wanted]


def _position(item: Any, names: Sequence[str], argument: str) -> int:
    if isinstance(item, int | np.integer):
        if not -len(names) <= item < len(names):
            raise ValueError(f"{argument} names column {item}, but there are {len(names)}.")
        return int(item) % len(names)
    if item not in names:
        near = get_close_matches(str(item), names)
        hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
        raise ValueError(f"{argument} names {item!r}, which is not a column.{hint}")
    return names.index(item)


def group_columns(names: Sequence[str], feature_groups: Any) -> tuple[Indices, list[str]]:
    """Return each column's feature number, and the features' names, in the columns' order.

    `feature_groups` is a list of lists of columns, or a mapping from a name to such a list.
    A column outside every group is a feature by itself.
    """
    if feature_groups is None:
        return np.arange(len(names)), list(names)
    named = isinstance(feature_groups, Mapping)
    leader = np.arange(len(names))
    titles = dict(enumerate(names))
    grouped: set[int] = set()
    for title, group in feature_groups.items() if named else enumerate(feature_groups):
        columns = sorted(set(column_positions(group, names, "feature_groups")))
        if not columns:
            raise ValueError("feature_groups holds an empty group.")
        if twice := grouped.intersection(columns):
            raise ValueError(f"feature_groups puts {names[min(twice)]!r} in more than one group.")
        grouped.update(columns)
        leader[columns] = columns[0]
        titles[columns[0]] = str(title) if named else "+".join(names[c] for c in columns)
    leaders, feature_of_column = np.unique(leader, return_inverse=True)
    return feature_of_column, [titles[column] for column in leaders.tolist()]
