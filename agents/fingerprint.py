"""A digest of data and settings that is the same in every process.

A pickle's bytes or a `repr` would not do: they hold addresses, caches and fitted state, and
they miss an edit to the user's own code.
"""

import dis
import hashlib
import sys
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from inspect import signature
from numbers import Number
from types import CodeType, FunctionType, MethodType
from typing import Any

import numpy as np
import pandas as pd

from feature_env import Problem
from feature_env.copies import row_hashes

_NO_EFFECT = ("n_jobs", "verbose", "memory")  # parameters that do not change a result
_MAX_DEPTH = 30  # ends a structure that holds itself


def digest(value: Any) -> str:
    """20 hexadecimal digits for `value`: problems, estimators, functions, arrays and the like."""
    return hashlib.sha256(repr(_described(value, 0)).encode()).hexdigest()[:20]


def _described(value: Any, depth: int) -> Any:
    """`value` as nested lists of plain values."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, Number | str | bytes):
        return value
    if isinstance(value, np.ndarray) and value.dtype.kind != "O":
        return [value.dtype.kind, value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
    if depth == _MAX_DEPTH:
        return None
    parts = [_described(part, depth + 1) for part in _parts(value)]
    return sorted(parts, key=repr) if isinstance(value, set | frozenset | Mapping) else parts


def _parts(value: Any) -> Any:
    """What makes `value` what it is."""
    if isinstance(value, Problem):
        return _problem_parts(value)
    if isinstance(value, Mapping):
        return value.items()
    if isinstance(
        value, list | tuple | set | frozenset | range | np.ndarray | pd.Index | pd.Series
    ):
        return value
    if isinstance(value, slice):
        return [value.start, value.stop, value.step]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, MethodType):
        return [value.__func__, value.__self__]
    if isinstance(value, np.random.RandomState):
        return value.get_state()
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, type | FunctionType):
        return [value.__name__, *([] if _is_installed(value) else _code_parts(value))]
    arguments = _arguments(value)
    shown = "" if arguments or " at 0x" in repr(value) else repr(value)  # a path, say, or a dtype
    return [getattr(value, "__name__", type(value)), arguments, shown]


def _problem_parts(problem: Problem) -> list[Any]:
    kinds = "".join(dtype.kind for dtype in getattr(problem.X, "dtypes", ()))
    table = [row_hashes(problem.X), repr(problem.column_names), kinds]
    rows = [problem.y, problem.classes, problem.groups, problem.weights]
    sizes = [problem.min_features, problem.max_features]
    return [table, rows, sizes, problem.feature_of_column, problem.keep, problem.cost]


def _is_installed(code: type | FunctionType) -> bool:
    package = str(code.__module__).partition(".")[0]
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    is_known = package in sys.stdlib_module_names or package in ("feature_agents", "feature_env")
    return is_known or "-packages" in file


def _code_parts(code: type | FunctionType) -> list[Any]:
    """A user's class or function: its bytecode, and the constants that it was made with."""
    if isinstance(code, type):
        methods = {name: m for name, m in vars(code).items() if isinstance(m, FunctionType)}
        return [code.__bases__, methods]
    steps = dis.get_instructions(code)
    counters = {step.argval for step in steps if step.opname == "STORE_DEREF"}
    enclosed = {}
    for name, cell in zip(code.__code__.co_freevars, code.__closure__ or (), strict=True):
        with suppress(ValueError):  # an empty cell
            if name not in counters and isinstance(cell.cell_contents, Number | str | np.ndarray):
                enclosed[name] = cell.cell_contents
    return [code.__code__, code.__defaults__, code.__kwdefaults__, enclosed]


def _arguments(instance: Any) -> dict[str, Any]:
    """What an object was built from, found as scikit-learn finds an estimator's parameters."""
    if hasattr(instance, "get_params"):
        arguments = instance.get_params(deep=False)
    else:
        names: list[str] = []
        with suppress(ValueError):  # a built-in type has no signature
            names = list(signature(type(instance)).parameters)
        stored = {
            name.lstrip("_"): item for name, item in getattr(instance, "__dict__", {}).items()
        }
        # A repeated splitter keeps its number of folds in `cvargs`.
        arguments = {name: stored[name] for name in (*names, "cvargs") if name in stored}
    return {name: item for name, item in arguments.items() if name not in _NO_EFFECT}
