"""ReliefF: a good feature differs between near rows just when their targets differ."""

import numpy as np

from feature_env.arrays import Block, Floats, Indices
from feature_env.compiling import kernel
from feature_env.encoding import NUMBER

from ..planning.procedure import Steps
from .ranking import Ranker
from .sample import Sample

NEIGHBOURS = 10
MAX_WORK = 5_000_000_000  # cells read to find all the anchors' neighbours


class ReliefFPolicy(Ranker):
    """Ranks by ReliefF, or by RReliefF for regression, and takes the best-scoring prefix.

    The paper says "Relief"; we take its usual successor, with 10 neighbours from each class and
    Manhattan distance. A number's range is taken as two deviations either side of its mean, so
    that an outlier cannot flatten it. Two levels of a category are one range apart. A gap stands
    at its column's mean, and being missing is an input of its own. A group of columns has the
    weight of its best. Every sampled row is an anchor, as far as `MAX_WORK` allows.
    """

    def play(self) -> Steps[None]:
        sample = Sample(self.problem, self.rng, self.by_relevance)
        anchors = self.rng.permutation(len(sample.y))[: MAX_WORK // sample.inputs.size]
        self.adopt(sample.features, relief_weights(sample, anchors))
        yield from self.best_prefix()


def relief_weights(sample: Sample, anchors: Indices, k: int = NEIGHBOURS) -> Floats:
    """The weight of each of the sample's features, in [-1, 1]."""
    inputs = sample.in_unit_range()
    numbers = inputs[sample.level == NUMBER]
    numbers -= numbers.mean(axis=1, keepdims=True)
    numbers /= 4 * numbers.std(axis=1, keepdims=True) + 1e-30
    inputs[sample.level == NUMBER] = numbers.clip(-0.5, 0.5, numbers)
    inputs[sample.level >= 0] /= 2  # two levels differ in two indicators
    points = np.ascontiguousarray(inputs.T)
    find_pairs = _regression_pairs if sample.is_regression else _class_pairs
    weights = np.zeros(len(inputs))
    for anchor, neighbours, votes in zip(
        anchors, *find_pairs(sample, points, anchors, k), strict=True
    ):
        weights += votes @ np.abs(points[neighbours] - points[anchor])
    of_column = np.bincount(sample.column, weights).astype(float)
    owner = sample.owner[np.unique(sample.column, return_index=True)[1]]
    return of_column[sample.best_of_each(owner, of_column)]


def _class_pairs(
    sample: Sample, points: Block, anchors: Indices, k: int
) -> tuple[list[Indices], list[Floats]]:
    """Each anchor's neighbours and their votes: hits share -1, and misses +1 by class prior."""
    y = sample.y
    priors = np.bincount(y, sample.weights) / len(y)
    members = [np.flatnonzero(y == label) for label in np.unique(y)]
    neighbours, votes = [], []
    for anchor in anchors:
        distances = _distances(points, anchor)
        near = np.concatenate([_nearest(rows, distances, k) for rows in members])
        vote = np.where(
            y[near] == y[anchor], -1, priors[y[near]] / max(1 - priors[y[anchor]], 1e-12)
        )
        vote *= sample.weights[anchor] / sample.weights[anchors].sum()
        neighbours.append(near)
        votes.append(vote / np.bincount(y[near])[y[near]])
    return neighbours, votes


def _regression_pairs(
    sample: Sample, points: Block, anchors: Indices, k: int
) -> tuple[list[Indices], list[Floats]]:
    """A pair votes for by how far its targets differ, and against by how far they agree."""
    rows = np.arange(len(sample.y))
    near = np.array([_nearest(rows, _distances(points, anchor), k) for anchor in anchors])
    apart = np.abs(sample.y[near] - sample.y[anchors, None]) / (np.ptp(sample.y) or 1)
    differ, agree = sample.weights[anchors, None] * np.array([apart, 1 - apart])
    return list(near), list(differ / (differ.sum() or 1) - agree / (agree.sum() or 1))


def _nearest(rows: Indices, distances: Block, k: int) -> Indices:
    if len(rows) > k:
        rows = rows[distances[rows] <= np.partition(distances[rows], k - 1)[k - 1]]
    nearest: Indices = rows[np.argsort(distances[rows], kind="stable")[:k]]
    return nearest[np.isfinite(distances[nearest])]


@kernel
def _distances(points: Block, anchor: int) -> Block:
    """From one row to every row. The row itself is infinitely far."""
    distances, here = np.empty(len(points), np.float32), points[anchor]
    for row in range(len(points)):
        there, total = points[row], np.float32(0)
        for i in range(len(here)):
            total += abs(there[i] - here[i])
        distances[row] = total
    distances[anchor] = np.inf
    return distances
