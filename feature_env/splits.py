"""Random splits of a problem's rows that keep class shares and never cut a row group."""

import numpy as np

from .arrays import Array, Indices
from .problem import Problem

TEST_SHARE = 0.3
_RARE_ROWS = 60  # a sample of a tall table keeps at least this many rows of a class


class Splitter:
    """Splits *units*: row groups if the problem has them, else single rows.

    A class that is in two units or more lies on both sides, as far as the groups allow.
    Rows of weight zero lie on neither.
    """

    def __init__(self, problem: Problem) -> None:
        weights = problem.weights
        self._rows = np.arange(problem.n_rows) if weights is None else np.flatnonzero(weights)
        classes = problem.y if problem.n_classes else np.zeros(problem.n_rows, np.intp)
        self._classes = classes.astype(np.min_scalar_type(problem.n_classes))  # to sort faster
        self._groups = None if problem.groups is None else problem.groups[self._rows]
        if self._groups is None:
            self._strata = self._by_class(self._rows)
        else:
            self._strata = _groups_by_class(self._groups, classes[self._rows])
        if max(map(len, self._strata)) < 2:
            unit = "rows" if self._groups is None else "row groups"
            within = " of one class" if problem.n_classes else ""
            raise ValueError(f"A split needs at least two {unit}{within}, one for each side.")

    def split(
        self, rng: np.random.Generator, max_rows: int | None = None, test_share: float = TEST_SHARE
    ) -> tuple[Indices, Indices]:
        """Return the training and the test rows, in random order: about `max_rows` at most."""
        share = 1.0 if max_rows is None else max_rows / len(self._rows)
        train_parts, test_parts = [], []
        for stratum in self._strata:
            units = _sample(stratum, share if self._groups is None else 1.0, rng)
            n_test = min(max(1, round(test_share * len(units))), len(units) - 1)
            train_parts.append(units[n_test:])
            test_parts.append(units[:n_test])
        train, test = (self._rows_of(np.concatenate(parts)) for parts in (train_parts, test_parts))
        if self._groups is not None:
            train, test = self.sample(train, share, rng), self.sample(test, share, rng)
        return rng.permutation(train), rng.permutation(test)

    def folds(self, rng: np.random.Generator, n_folds: int) -> list[tuple[Indices, Indices]]:
        """Return (train, test) pairs whose test rows cover the table once.

        There are fewer than `n_folds` if there are fewer units.
        """
        dealt = np.concatenate([rng.permutation(stratum) for stratum in self._strata])
        n_folds = min(n_folds, len(dealt))
        tests = [np.sort(self._rows_of(dealt[fold::n_folds])) for fold in range(n_folds)]
        return [(np.setdiff1d(self._rows, test, assume_unique=True), test) for test in tests]

    def sample(self, rows: Indices, share: float, rng: np.random.Generator) -> Indices:
        """Return about `share` of `rows`, with every class still well represented."""
        if share >= 1:
            return rows
        return np.concatenate([_sample(part, share, rng) for part in self._by_class(rows)])

    def _by_class(self, rows: Indices) -> list[Indices]:
        return _partition(rows, self._classes[rows])

    def _rows_of(self, units: Indices) -> Indices:
        if self._groups is None:
            return units
        is_wanted = np.zeros(self._groups.max() + 1, bool)
        is_wanted[units] = True
        return self._rows.compress(is_wanted.take(self._groups))


def _sample(units: Indices, share: float, rng: np.random.Generator) -> Indices:
    size = min(len(units), max(_RARE_ROWS, round(share * len(units))))
    return rng.choice(units, size, replace=False)


def _partition(items: Indices, keys: Array) -> list[Indices]:
    counts = np.bincount(keys)
    return np.split(items.take(np.argsort(keys, kind="stable")), counts[counts > 0].cumsum()[:-1])


def _groups_by_class(groups: Indices, classes: Indices) -> list[Indices]:
    """File each group under the rarest class that it holds: the one in the fewest groups."""
    n_classes = classes.max() + 1
    group, held = np.divmod(np.unique(groups * n_classes + classes), n_classes)
    rarest_first = np.argsort(np.bincount(held)[held], kind="stable")
    units, first = np.unique(group[rarest_first], return_index=True)
    return _partition(units, held[rarest_first][first])
