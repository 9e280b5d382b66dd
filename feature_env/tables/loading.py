"""From a file or a data set's name to features, target and row groups."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from .. import datasets
from ..phrases import counted, listed
from ..validation import TASKS, Task, infer_task
from .columns import Typist, whole_if_possible
from .names import distinct_names, find_column
from .reading import read_sheet
from .roles import choose_features, describe, evident_target
from .sheet import Column, Options, Sheet


@dataclass(frozen=True, eq=False)
class Table:
    """A table that is ready for `Problem`: only its rows with a label, and no ids in `X`.

    Attributes:
        X: numbers, booleans, categories and dates, with gaps where values are missing.
        groups, weights: each row's group and weight, or None.
        target, group, keep: the names of those columns, as the table spells them.
        notes: one sentence for each thing that was done to the table.
        path: the file; None for a named data set.
        original: all rows, as the file has them, of the columns that `X` does not hold so.
    """

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None
    weights: pd.Series | None
    task: Task
    target: str
    group: str | None
    keep: list[str]
    notes: list[str]
    path: Path | None
    original: dict[str, Column] = field(repr=False)


def load_table(
    source: str | os.PathLike[str],
    *,
    target: str | None = None,
    group: str | Literal[False] | None = None,
    weights: str | None = None,
    keep: Iterable[str] = (),
    drop: Iterable[str] = (),
    task: Task | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    dates: str | None = None,
) -> Table:
    """Load a CSV, TSV, Parquet, Excel or ARFF file, or a named data set.

    Args:
        target: the column to predict. By default, the one that evidently is.
        group: the column whose equal values mark rows that belong together. By default, an id
            that repeats; "none" or False for no groups.
        weights: the column that holds each row's weight.
        keep: columns that stay features, whatever they look like.
        drop: columns to leave out.
        task: "classification" or "regression". Inferred from the target by default.
        sheet, encoding, separator: where the ones that are found are wrong.
        decimal: "." or ",", for a file in which 1,234 could be either.
        dates: "day-first" or "month-first", for a column in which 01/02/2024 could be either.

    Raises:
        ValueError, OSError: with one line that names the cause.
    """
    if task is not None and task not in TASKS:
        raise ValueError(f"--task must be classification or regression, not {task!r}.")
    options = Options(target, sheet, encoding, separator, decimal, dates)
    path = _file(source)
    read = read_sheet(path, options) if path else _named_sheet(str(source))
    names, repeats = distinct_names(read.names)
    raw, notes = dict(zip(names, read.columns, strict=True)), read.notes
    read.columns.clear()  # so that a column is freed once nothing needs it
    if repeats:
        notes.append(f"Numbered the repeated column names: {listed([*repeats])}.")

    dropped, kept = _found(drop, names, "--drop"), _found(keep, names, "--keep")
    if target is None:
        target = read.target or evident_target({n: raw[n] for n in names if n not in dropped})
        notes += [f"Took {target!r} as the target; --target picks another."] if path else []
    target = find_column(target, names, "--target")
    ungrouped = group is False or (group in ("none", "None", "NONE") and group not in names)
    group = find_column(group, names, "--group") if group and not ungrouped else None
    weights = find_column(weights, names, "--weights") if weights else None
    _check_roles(target=[target], group=[group], weights=[weights], keep=kept, drop=dropped)
    for copy in [name for name in repeats if repeats[name] == target and name not in dropped]:
        if not pd.Series(raw[copy]).equals(pd.Series(raw[target])):
            raise ValueError(f"Two columns are named {target!r}. Rename one, or --drop {copy!r}.")
        notes.append(f"Set aside {copy!r}: a copy of the target.")
        del raw[copy]
    for name in dropped:
        del raw[name]

    typist = Typist(read.decimal, dates)
    typed = {n: (typist.labels if n == group else typist.typed)(n, c) for n, c in raw.items()}
    notes += [sentence.format(listed(where)) for sentence, where in typist.done.items()]
    labelled = ~pd.isna(typed[target])
    original = {n: raw[n] if n in typist.respelled else typed[n] for n in raw}
    del raw
    if not labelled.all():
        notes.append(f"Left out {counted((~labelled).sum(), 'row')} with no value for {target!r}.")
        typed = {name: column[labelled] for name, column in typed.items()}
    y = _checked_target(typed.pop(target), target)
    task = task or infer_task(y)
    row_weights = pd.Series(typed.pop(weights), name=weights) if weights else None

    features, group = choose_features(typed, y, task, group, kept, ungrouped, notes)
    groups = None if group is None else _groups(typed[group], group, notes)
    notes += describe(features)
    original = {
        name: column.copy() if labelled.all() else column  # a view would hold the whole file
        for name, column in original.items()
        if name not in features or column is not typed[name]
    }
    X = pd.DataFrame(features)
    del features, typed
    pa.default_memory_pool().release_unused()  # or Arrow would keep a Parquet file's columns
    return Table(X, y, groups, row_weights, task, target, group, kept, notes, path, original)


def _file(source: str | os.PathLike[str]) -> Path | None:
    """The file that `source` names; None if it names a data set."""
    path = Path(os.path.expanduser(source))
    if path.is_file():
        return path.absolute()
    if str(source).lower() in datasets.NAMES:
        return None
    if path.exists():
        raise OSError(f"{source} is a folder or a stream, not a file.")
    siblings = [str(file) for file in path.parent.glob("*")] if path.parent.is_dir() else []
    near = get_close_matches(str(source), [*datasets.NAMES, *siblings], n=1, cutoff=0.85)
    hint = (
        f"Did you mean {near[0]!r}?" if near else f"The data sets are {', '.join(datasets.NAMES)}."
    )
    raise FileNotFoundError(f"There is no file or data set {str(source)!r}. {hint}")


def _named_sheet(name: str) -> Sheet:
    X, y, groups = datasets.load_dataset(name.lower())
    sheet = Sheet.of(pd.concat([groups, X, y], axis=1))
    sheet.target = str(y.name)
    return sheet


def _found(typed: Iterable[str], names: list[str], option: str) -> list[str]:
    wanted = [typed] if isinstance(typed, str) else typed or ()
    return list(dict.fromkeys(find_column(name, names, option) for name in wanted))


def _check_roles(**roles: Iterable[str | None]) -> None:
    role_of: dict[str, str] = {}
    for role, names in roles.items():
        for name in filter(None, names):
            if role_of.setdefault(name, role) != role:
                raise ValueError(f"Column {name!r} cannot be both --{role_of[name]} and --{role}.")


def _checked_target(column: Column, name: str) -> pd.Series:
    if len(column) < 3:
        raise ValueError(f"The target {name!r} has a value in {counted(len(column), 'row')} only.")
    if column.dtype.kind in "Mm":
        raise ValueError(f"The target {name!r} holds dates or times, not classes or numbers.")
    y = pd.Series(whole_if_possible(np.array(column)), name=name)
    if isinstance(column, pd.Categorical) and y.dtype.kind in "iuf":
        y = y.astype("category")
    if y.nunique() == 1:
        raise ValueError(f"The target {name!r} has only one value, {listed(y[:1].tolist())}.")
    return y


def _groups(column: Column, name: str, notes: list[str]) -> pd.Series:
    groups = pd.Series(column, name=name)
    if (missing := groups.isna()).any():
        notes.append(
            f"{counted(missing.sum(), 'row')} with no {name!r}: each is a group by itself."
        )
        groups = groups.astype(str).mask(missing, " row " + groups.index.astype(str))
    return groups
