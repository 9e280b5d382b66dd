"""Liu's three ways to describe any number of selected columns by a vector of one size.

Each is built from `columns`, float32 [n, row] in [0, 1], and called with a mask over them that
selects at least one.
"""

from typing import Protocol

import numpy as np
from sklearn.neural_network import MLPRegressor

from feature_env.arrays import Array, Block, Mask

MAX_ROWS = 128  # that an autoencoder or the convolution reads of a column


class State(Protocol):
    def __init__(self, columns: Block, rng: np.random.Generator) -> None: ...

    def __call__(self, selected: Mask) -> Block: ...


class Statistics:
    """Statistics of each column, then the same statistics across the selected columns.

    They are the mean, deviation, minimum, quartiles and maximum. A column's own minimum and
    maximum are always 0 and 1, and are left out: 5 × 7 numbers.
    """

    def __init__(self, columns: Block, rng: np.random.Generator) -> None:
        self.of_column = _describe(columns)[:, [0, 1, 3, 4, 5]]

    def __call__(self, selected: Mask) -> Block:
        return _describe(self.of_column[selected].T).ravel()


class Autoencoded:
    """An autoencoder's code of each column, encoded again across the columns: 8 × 4 numbers.

    Both autoencoders are trained once, before the run, and not anew for each subset. The second
    reads all columns' codes, with zeros for those not selected, and learns from random subsets.
    """

    def __init__(self, columns: Block, rng: np.random.Generator) -> None:
        columns = _some_rows(columns, rng)
        self.codes = Encoder(columns, 8, rng)(columns).T
        subsets = rng.random((24, 1, len(columns))) < rng.random((24, 1, 1))
        self.across = Encoder((subsets * self.codes).reshape(-1, len(columns)), 4, rng)

    def __call__(self, selected: Mask) -> Block:
        return self.across(selected * self.codes).ravel()


class Convolved:
    """One graph convolution over the selected columns' absolute correlations, averaged.

    That is the mean row of ReLU(D^-½ A D^-½ X W). W is drawn at random once and not trained, and
    gives 32 numbers.
    """

    def __init__(self, columns: Block, rng: np.random.Generator) -> None:
        centred = columns - columns.mean(axis=1, keepdims=True)
        unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-12)
        self.links = np.abs(unit @ unit.T)
        np.fill_diagonal(self.links, 1)
        nodes = _some_rows(columns, rng)
        projection = rng.standard_normal((nodes.shape[1], 32), np.float32)
        self.nodes = nodes @ projection / nodes.shape[1] ** 0.5

    def __call__(self, selected: Mask) -> Block:
        links = self.links[selected].compress(selected, axis=1)
        scale = links.sum(axis=1, keepdims=True) ** -0.5
        mixed = scale * (links @ (scale * self.nodes[selected]))
        state: Block = np.maximum(mixed, 0).mean(axis=0)
        return state


class Encoder:
    """The first half of an autoencoder with one tanh layer, trained on `examples`."""

    def __init__(self, examples: Block, size: int, rng: np.random.Generator) -> None:
        seed = int(rng.integers(2**31))
        model = MLPRegressor(
            hidden_layer_sizes=(size,),
            activation="tanh",
            learning_rate_init=0.01,
            random_state=seed,
        )
        goals = examples if examples.shape[1] > 1 else examples[:, 0]
        for _ in range(50):
            model.partial_fit(examples, goals)
        self.weights, self.bias = model.coefs_[0], model.intercepts_[0]

    def __call__(self, examples: Block) -> Block:
        codes: Block = np.tanh(examples @ self.weights + self.bias)
        return codes


def _describe(lines: Array) -> Block:
    """Seven statistics of each line. A quartile is the nearest value."""
    places = np.rint(np.arange(5) * (lines.shape[1] - 1) / 4).astype(np.intp)
    return np.column_stack([lines.mean(axis=1), lines.std(axis=1), np.sort(lines)[:, places]])


def _some_rows(columns: Block, rng: np.random.Generator) -> Block:
    return columns[:, rng.permutation(columns.shape[1])[:MAX_ROWS]]
