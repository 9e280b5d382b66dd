"""Which column is the target, which groups the rows, and which are features."""

import pandas as pd

from ..phrases import listed
from ..validation import Task
from .identifiers import Evidence, Identifier, Inspector
from .names import words
from .sheet import Column

_TARGET_NAMES = ("target", "label", "labels", "class", "outcome", "y", "class label", "response")


def evident_target(columns: dict[str, Column]) -> str:
    """The one column that is called what targets are called."""
    called = [name for name in columns if name.lower().replace("_", " ") in _TARGET_NAMES]
    if "x" in columns or "X" in columns:  # then y may be a coordinate
        called = [name for name in called if name.lower() != "y"]
    called = [name for name in called if name.lower() == "target"] or called
    if len(called) == 1:
        return called[0]
    names = list(columns)
    likely = called or [
        *(name for name in names if set(words(name)) & {*_TARGET_NAMES}),
        *names[-1:],
        *(name for name in names[:-200:-1] if 2 <= len(set(columns[name][:10_000])) <= 10),
    ]
    candidates = listed([*dict.fromkeys(likely)], 8)
    raise ValueError(f"Say which column to predict with --target. Candidates: {candidates}.")


def choose_features(
    columns: dict[str, Column],
    y: pd.Series,
    task: Task,
    group: str | None,
    keep: list[str],
    ungrouped: bool,
    notes: list[str],
) -> tuple[dict[str, Column], str | None]:
    """Return the features and the name of the row group, and add to `notes`."""
    features = {name: _used_levels(column) for name, column in columns.items() if name != group}
    inspector = Inspector(y, task == "classification")
    aside: dict[str, str] = {}
    repeating: dict[str, Identifier] = {}
    for at, (name, column) in enumerate(features.items()):
        if name in keep:
            continue
        if reason := _why_useless(column):
            aside[name] = reason
        elif found := inspector.identify(name, column, is_first=at == 0):
            aside[name] = found.reason
            if found.repeats:
                repeating[name] = found

    if repeating:
        # The coarsest id holds the finer ones together too: a patient, not each visit.
        best = max(repeating, key=lambda name: (repeating[name].repeats, -repeating[name].n_levels))
        for name, found in repeating.items():
            if found.repeats == Evidence.NUMBERS and (group or name != best):
                del aside[name]  # a measurement that is the same throughout a group
        if group is None and not ungrouped:
            group = best
            del aside[group]
            notes.append(
                f"{group!r} is an id that repeats, so it is not a feature: its "
                f"{repeating[group].n_levels:,} groups of rows are never split between training "
                "and testing. --group none or --keep overrides that."
            )
    for reason in dict.fromkeys(aside.values()):
        names = [name for name in aside if aside[name] == reason]
        # The separator that ends a line makes an empty column that nobody meant.
        if names := [n for n in names if reason != "no values" or not n.startswith("Unnamed: ")]:
            notes.append(f"Set aside {listed(names, 20)}: {reason}.")
    features = {n: column for n, column in features.items() if n not in aside and n != group}
    if not features:
        raise ValueError(" ".join(["No column is left to choose from.", *notes]))
    return features, group


def _used_levels(column: Column) -> Column:
    if isinstance(column, pd.Categorical) and (pd.unique(column.codes) >= 0).sum() < len(
        column.categories
    ):
        return column.remove_unused_categories()
    return column


def _why_useless(column: Column) -> str | None:
    values = column.codes if isinstance(column, pd.Categorical) else column
    if pd.isna(column[0]):
        return "no values" if pd.isna(column).all() else None
    return "the same value in every row" if (values == values[0]).all() else None


def describe(features: dict[str, Column]) -> list[str]:
    """Say how the features that are not plain numbers are used."""
    uses = {
        "Read as categories, each column one feature": [
            name for name, column in features.items() if isinstance(column, pd.Categorical)
        ],
        "Dates and times count as numbers": [
            name for name, column in features.items() if column.dtype.kind in "Mm"
        ],
        "Missing values, whose rows are kept": [
            name for name, column in features.items() if pd.isna(column).any()
        ],
    }
    return [f"{use}: {listed(names)}." for use, names in uses.items() if names]
