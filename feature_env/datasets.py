"""The named data sets: the six of the paper, and Madelon. docs/datasets.md has their credits."""

import os
import socket
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pandas as pd

FOLDER_VARIABLE = "MARFS_DATA"
_SILENT_SECONDS = 10


class Dataset(NamedTuple):
    """Features, labels and, where rows belong together, each row's group (never a feature)."""

    X: pd.DataFrame
    y: pd.Series
    groups: pd.Series | None = None


@dataclass(frozen=True)
class Known:
    """What every copy of a data set must look like, and where to find one."""

    openml_id: int
    n_features: int
    class_counts: dict[int, int]
    group: str | None = None
    suffix: str = ".csv.gz"


_COVER_TYPES = {1: 211_840, 2: 283_301, 3: 35_754, 4: 2_747, 5: 9_493, 6: 17_367, 7: 20_510}
KNOWN = {
    "wdbc": Known(1510, 30, {0: 212, 1: 357}),
    "covertype": Known(1596, 54, _COVER_TYPES, suffix=".parquet"),
    "spambase": Known(44, 57, {0: 2_788, 1: 1_813}),
    "coil2000": Known(298, 85, {0: 9_236, 1: 586}),
    "musk2": Known(1116, 166, {0: 5_581, 1: 1_017}, group="molecule"),
    "colon": Known(45087, 2_000, {0: 22, 1: 40}),
    "madelon": Known(1485, 500, {-1: 1_300, 1: 1_300}),
}
NAMES = tuple(KNOWN)


def load_dataset(name: str) -> Dataset:
    """Load from scikit-learn (wdbc), else from the folder in MARFS_DATA, else from OpenML.

    Whatever the source, the labels have one coding and the target is called "target".

    Raises:
        ValueError: the name is unknown, or the copy has the wrong shape or class counts.
        OSError: there is no copy on this machine, and none could be downloaded.
    """
    if name not in KNOWN:
        raise ValueError(f"There is no data set {name!r}. The names are {', '.join(NAMES)}.")
    known = KNOWN[name]
    if name == "wdbc":
        from sklearn.datasets import load_breast_cancer

        return _checked(load_breast_cancer(as_frame=True).frame, known, "scikit-learn's wdbc")
    folder = os.environ.get(FOLDER_VARIABLE)
    if folder and (path := Path(folder).expanduser() / f"{name}{known.suffix}").is_file():
        return _checked(_read(path), known, str(path))
    return _checked(_download(name, known), known, f"OpenML's copy of {name}")


def _read(path: Path) -> pd.DataFrame:
    try:
        return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise ValueError(f"Cannot read {path}: {' '.join(str(error).split())}") from error


def _download(name: str, known: Known) -> pd.DataFrame:
    """OpenML's copy, which scikit-learn caches, laid out like a file in MARFS_DATA."""
    from sklearn import datasets

    try:
        with warnings.catch_warnings(action="ignore"), _impatient():
            copy = datasets.fetch_openml(
                data_id=known.openml_id,
                as_frame=True,
                n_retries=1,
                delay=0.1,
                # Not as categories: with pandas 3.1, scikit-learn fails on those that are numbers.
                read_csv_kwargs={"dtype": None, "quotechar": "'"},
            )
    except (OSError, HTTPException, ValueError) as error:
        folder = os.environ.get(FOLDER_VARIABLE)
        where = f"{folder}, the folder in" if folder else "a folder and name that folder in"
        raise OSError(
            f"Cannot download {name} from OpenML ({' '.join(str(error).split())}). Connect to the "
            f"internet, or put {name}{known.suffix} in {where} the environment variable "
            f"{FOLDER_VARIABLE}. The data set wdbc needs no download."
        ) from error
    frame: pd.DataFrame = copy.frame
    target = copy.target_names[0] if copy.target_names else frame.columns[-1]
    names = {column: unquote(column) for column in frame.columns} | {target: "target"}
    if known.group:
        names[frame.columns[0]] = known.group
    return frame.rename(columns=names)


@contextmanager
def _impatient() -> Iterator[None]:
    """scikit-learn sets no time limit, and a firewall may never answer."""
    before = socket.getdefaulttimeout()
    socket.setdefaulttimeout(before or _SILENT_SECONDS)
    try:
        yield
    finally:
        socket.setdefaulttimeout(before)


def _checked(frame: pd.DataFrame, known: Known, origin: str) -> Dataset:
    apart = ["target", known.group] if known.group else ["target"]
    if lacking := [column for column in apart if column not in frame]:
        raise ValueError(f"{origin} has no column {lacking[0]!r}.")
    X = frame.drop(columns=apart)
    shape = (sum(known.class_counts.values()), known.n_features)
    if X.shape != shape:
        raise ValueError(f"{origin} should have {shape} rows and features, but has {X.shape}.")
    if len(text := X.select_dtypes(exclude="number").columns):
        raise ValueError(f"{origin} should hold only numbers, but has text in {text[0]!r}.")
    groups = frame[known.group].astype(str) if known.group else None
    return Dataset(X, _recoded(frame["target"], known, origin), groups)


def _recoded(labels: pd.Series, known: Known, origin: str) -> pd.Series:
    """Tell the classes by their sizes, and classes of one size by their order."""
    found = labels.astype(str).value_counts().sort_index().sort_values(kind="stable")
    expected = pd.Series(known.class_counts).sort_values(kind="stable")
    if found.tolist() != expected.tolist():
        raise ValueError(
            f"{origin} should have classes of {expected.tolist()} rows, "
            f"but has {found.tolist()!s:.80}."
        )
    return labels.astype(str).map(dict(zip(found.index, expected.index, strict=True))).astype(int)
