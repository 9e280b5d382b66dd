"""Tables whose relevant features are known, because we planted them.

Each generator tests one thing. The planted columns lie at random positions, and every column is
standard normal, so that only the target gives them away. `TASKS` names the benchmark's settings.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

# Unlike `Generator`, `RandomState` promises the same numbers in every version of NumPy.
from numpy.random import RandomState

from .arrays import Array, Floats, Indices, Mask
from .problem import Problem

NOISE = -1


@dataclass(frozen=True)
class Planted:
    """A table with its answer.

    Attributes:
        X, y: float [rows, N], and class numbers or floats [rows].
        signal: int [N], the planted signal that each column carries, or `NOISE`.
    """

    X: Floats
    y: Array
    signal: Indices

    @property
    def relevant(self) -> Mask:
        """The columns that carry a signal, bool [N]."""
        return np.not_equal(self.signal, NOISE)

    @property
    def answer(self) -> Mask:
        """A smallest subset that holds every signal: the first column of each."""
        first = np.unique(self.signal, return_index=True)[1]
        return self.relevant & np.isin(np.arange(len(self.signal)), first)

    def problem(self, **rules: Any) -> Problem:
        """The table as a `Problem`, with rules such as `max_features` or `cost`."""
        return Problem(self.X, self.y, **rules)

    def recovery(self, subset: Mask) -> float:
        """F1 of a subset, bool [N], in finding the signals. A second copy counts as a mistake."""
        chosen = self.signal[np.asarray(subset, bool)]
        found, planted = (len(set(signals.tolist()) - {NOISE}) for signals in (chosen, self.signal))
        return 2 * found / (len(chosen) + planted) if found else 0.0


def needles(
    n_rows: int = 1_000,
    n_features: int = 500,
    n_relevant: int = 5,
    *,
    n_classes: int = 2,
    noise: float = 0.3,
    seed: int = 0,
) -> Planted:
    """Equally large classes, cut from a noisy sum of a few columns that count equally."""
    rng = RandomState(seed)
    signals = rng.standard_normal((n_rows, n_relevant))
    ranks = _noisy_sum(signals, noise, rng).argsort().argsort()
    return _hidden(signals, ranks * n_classes // n_rows, n_features, rng)


def copies(
    n_rows: int = 1_000,
    n_features: int = 60,
    n_relevant: int = 4,
    *,
    n_copies: int = 5,
    noise: float = 0.3,
    seed: int = 0,
) -> Planted:
    """Each signal is in `n_copies` nearly equal columns (r = 0.99), and the answer has one of each.

    The signals differ in strength, so a ranking fills up with copies of the strongest.
    """
    rng = RandomState(seed)
    signals = rng.standard_normal((n_rows, n_relevant))
    y = _noisy_sum(signals * np.linspace(1.3, 0.7, n_relevant), noise, rng) > 0
    signal = np.repeat(np.arange(n_relevant), n_copies)
    columns = (signals[:, signal] + 0.1 * rng.standard_normal((n_rows, len(signal)))) / 1.01**0.5
    return _hidden(columns, y.astype(int), n_features, rng, signal)


def xor(
    n_rows: int = 1_000, n_features: int = 52, n_relevant: int = 2, *, seed: int = 0
) -> Planted:
    """The class is the parity of some columns' signs: each says nothing without the others."""
    rng = RandomState(seed)
    signals = rng.standard_normal((n_rows, n_relevant))
    return _hidden(signals, (signals > 0).sum(axis=1) % 2, n_features, rng)


def rare_classes(
    n_rows: int = 2_000,
    n_features: int = 50,
    n_relevant: int = 6,
    *,
    share: float = 0.03,
    noise: float = 0.3,
    seed: int = 0,
) -> Planted:
    """Classes 1 and 2 each hold `share` of the rows, and each has half of the planted columns."""
    if n_relevant < 2 or not 1 <= share * n_rows < n_rows / 2:
        raise ValueError("Two rare classes each need a column, a row, and a share below 0.5.")
    rng = RandomState(seed)
    signals = rng.standard_normal((n_rows, n_relevant))
    y = np.zeros(n_rows, int)
    for rare, own in enumerate(np.array_split(signals, 2, axis=1), start=1):
        risk = np.where(y == 0, _noisy_sum(own, noise, rng), -np.inf)
        y[risk.argsort()[-round(share * n_rows) :]] = rare
    return _hidden(signals, y, n_features, rng)


def regression(
    n_rows: int = 1_000,
    n_features: int = 100,
    n_relevant: int = 5,
    *,
    noise: float = 0.3,
    seed: int = 0,
) -> Planted:
    """The target is a noisy sum of a few columns, from strong to weak."""
    rng = RandomState(seed)
    signals = rng.standard_normal((n_rows, n_relevant))
    y = _noisy_sum(signals * np.linspace(1.5, 0.5, n_relevant), noise, rng)
    return _hidden(signals, y, n_features, rng)


def pure_noise(n_rows: int = 60, n_features: int = 2_000, *, seed: int = 0) -> Planted:
    """Two equally large classes that no column predicts: an honest score is chance."""
    rng = RandomState(seed)
    return _hidden(np.empty((n_rows, 0)), rng.permutation(n_rows) % 2, n_features, rng)


# A task's numbers never change. Other numbers get a new version, so that results stay comparable.
TASKS: dict[str, Callable[..., Planted]] = {
    "needles-v1": partial(needles, 1_000, 500, 5),
    "copies-v1": partial(copies, 1_000, 60, 4),
    "xor-v1": partial(xor, 600, 30, 2),
    "rare-classes-v1": partial(rare_classes, 2_000, 50, 6),
    "few-rows-v1": partial(needles, 1_000, 100, 3),  # the benchmark shows a policy 60 of the rows
    "regression-v1": partial(regression, 1_000, 100, 5),
    "haystack-v1": partial(needles, 1_500, 2_000, 10),
}


def _noisy_sum(signals: Floats, noise: float, rng: RandomState) -> Floats:
    """The columns' sum with random signs, at a spread of about 1, plus noise of spread `noise`."""
    n_rows, n_signals = signals.shape
    if not n_signals:
        raise ValueError("n_relevant must be at least 1; `pure_noise` plants nothing.")
    total: Floats = (signals * rng.choice([-1, 1], n_signals)).sum(axis=1) / n_signals**0.5
    return total + noise * rng.standard_normal(n_rows)


def _hidden(
    columns: Floats, y: Array, n_features: int, rng: RandomState, signal: Indices | None = None
) -> Planted:
    """Scatter `columns` among columns of noise."""
    n_rows, n_planted = columns.shape
    if n_planted > n_features:
        raise ValueError(f"Cannot plant {n_planted} columns among {n_features} features.")
    positions = rng.permutation(n_features)[:n_planted]
    X, signals = rng.standard_normal((n_rows, n_features)), np.full(n_features, NOISE)
    X[:, positions] = columns
    signals[positions] = np.arange(n_planted) if signal is None else signal
    return Planted(X, y, signals)
