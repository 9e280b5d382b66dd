"""Mutual information between features, and between a feature and the target."""

import numpy as np
from scipy.stats import rankdata

from feature_env.arrays import Array, Floats, Indices
from feature_env.compiling import kernel
from feature_env.encoding import NUMBER

from .sample import Sample

_CHUNK_CELLS = 1 << 19


class Information:
    """Estimates from counts, in nats, less their bias (Miller and Madow).

    A number is cut into equally full bins, with one more for its gaps. A category keeps its
    levels. A group of columns speaks through the one that says most about the target.
    scikit-learn's nearest-neighbour estimate is too slow for all pairs of a wide table.

    Attributes:
        relevance: float [n], what each of the sample's features says about the target.
    """

    def __init__(self, sample: Sample) -> None:
        n_bins = max(3, round(len(sample.y) ** 0.25))
        firsts = np.unique(sample.column, return_index=True)[1]
        codes = np.zeros((len(firsts), len(sample.y)), np.uint8)
        numbers = np.flatnonzero(sample.level == NUMBER)
        for chunk in np.array_split(numbers, 1 + codes.size // _CHUNK_CELLS):
            codes[sample.column[chunk]] = binned(sample.inputs[chunk], n_bins)
        for level in np.flatnonzero(sample.level >= 0):
            codes[sample.column[level], sample.inputs[level] > 0] = sample.level[level] + 1
        target = binned(sample.y, n_bins) if sample.is_regression else sample.y
        self._weights = sample.weights
        relevance = mutual_information(codes, target.astype(np.intp), self._weights)
        speakers = sample.best_of_each(sample.owner[firsts], relevance)
        self._codes, self.relevance = codes[speakers], relevance[speakers]

    def redundancy(self, feature: int, first: int | None = None) -> Floats:
        """What one feature says about each feature, or about each of the `first` few."""
        other = self._codes[feature].astype(np.intp)
        return mutual_information(self._codes[:first], other, self._weights)

    def all_redundancies(self) -> Array:
        """float32 [n, n], with zeros on the diagonal."""
        lower = np.zeros((len(self._codes),) * 2, np.float32)
        for feature in range(1, len(lower)):
            lower[feature, :feature] = self.redundancy(feature, feature)
        return lower + lower.T


def binned(values: Array, n_bins: int) -> Array:
    """Bin each line by rank, so that equal values share a bin. Gaps get the code `n_bins`."""
    gaps = np.isnan(values)
    ranks = rankdata(np.where(gaps, np.inf, values), axis=-1)
    n_present = np.maximum((~gaps).sum(axis=-1, keepdims=True), 1)
    return np.where(gaps, n_bins, (ranks - 0.5) * n_bins / n_present).astype(np.uint8)


@kernel
def mutual_information(codes: Array, other: Indices, weights: Floats) -> Floats:
    """Between each line of `codes`, uint8 [n, row], and `other`, int [row]."""
    n_other, total = other.max() + 1, weights.sum()
    effective_rows = total * total / (weights * weights).sum()
    other_counts = np.zeros(n_other)
    for row in range(len(other)):
        other_counts[other[row]] += weights[row]
    other_freedom = (other_counts > 0).sum() - 1
    joint = np.zeros((256, n_other))
    information = np.empty(len(codes))
    for i in range(len(codes)):
        line, n_codes = codes[i], 0
        for row in range(len(line)):
            joint[line[row], other[row]] += weights[row]
            n_codes = max(n_codes, line[row] + 1)
        nats, freedom = 0.0, -1
        for code in range(n_codes):
            count = 0.0
            for j in range(n_other):
                count += joint[code, j]
            freedom += count > 0
            for j in range(n_other):
                if joint[code, j] > 0:
                    ratio = joint[code, j] * total / (count * other_counts[j])
                    nats += joint[code, j] * np.log(ratio)
                    joint[code, j] = 0
        information[i] = max(0.0, nats / total - freedom * other_freedom / (2 * effective_rows))
    return information
