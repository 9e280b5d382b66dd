"""The "knn" reward: the weighted vote of the five nearest training rows."""

import numpy as np

from ..arrays import Block, Floats, Indices, Mask
from ..compiling import aligned_zeros, kernel, part
from ..draws import Draw
from .blocks import BlockReward, Layout
from .lanes import LANES, Lanes, broadcast, if_less, load, splat, store, with_low_bits

NEIGHBOURS = 5
ROW_BITS = 12  # a distance carries its training row's number in its lowest bits
MAX_TEST_ROWS = 512  # a test row costs a pass over the training rows; fresh splits see the rest
FAR = 1e30


class KnnReward(BlockReward):
    """Sees features that matter only together, and suffers from each useless one."""

    name = "knn"
    max_rows = 4_000
    affordable = 10_000

    def rows(self, draw: Draw) -> tuple[Indices, Indices]:
        test = draw.test
        if self.problem.n_classes and len(test) > MAX_TEST_ROWS:
            # Take the classes in turn, since each weighs the same in the score.
            test = test[np.argsort(self.problem.y[test], kind="stable")]
            classes = self.problem.y[test]
            turn = np.arange(len(test)) - np.searchsorted(classes, classes)
            test = test[np.argsort(turn, kind="stable")]
        return draw.train[: 2**ROW_BITS], test[:MAX_TEST_ROWS]

    def errors(self, block: Block, masks: Mask, layout: Layout) -> Floats:
        errors = np.empty(len(masks))
        packed = np.empty(masks.sum(axis=1).max() * layout.test_start, np.float32)
        bounds = layout.n_train, layout.test.start, layout.test.stop
        _vote_each(block, masks, layout.targets, layout.weights, *bounds, packed, errors)
        return errors

    def work(self, n_inputs: int, layout: Layout) -> float:
        return 2.0 * n_inputs * layout.n_train * layout.n_test


@kernel
def _vote_each(
    block: Block,
    masks: Mask,
    targets: Block,
    weights: Block,
    n_train: int,
    test_start: int,
    test_stop: int,
    packed: Block,
    errors: Floats,
) -> None:
    n_rows = block.shape[1]
    lines = np.empty(len(block), np.intp)
    norms = np.empty(n_rows, np.float32)
    queries = aligned_zeros(len(block) * 2 * LANES)
    nearest = np.empty((NEIGHBOURS, 2 * LANES), np.float32)
    bits = nearest.view(np.int32)
    for m in range(len(masks)):
        count = 0
        for row in range(n_rows):
            norms[row] = FAR if n_train <= row < test_start else 1e-3  # keeps distances above 0
        for line in range(len(block)):
            if masks[m, line]:
                lines[count] = line
                count += 1
                for row in range(0, n_rows, LANES):
                    value = load(block, line * n_rows + row)
                    store(norms, row, load(norms, row) + value * value)

        _pack(block, lines[:count], n_train, packed)
        errors[m] = 0.0
        for first in range(test_start, test_stop, 2 * LANES):
            _find_nearest(block, lines[:count], packed, norms, n_train, first, queries, nearest)
            for lane in range(2 * LANES):
                for output in range(len(targets)):
                    votes, voters = 0.0, 1e-30
                    for rank in range(min(NEIGHBOURS, n_train)):
                        row = bits[rank, lane] & (2**ROW_BITS - 1)
                        votes += weights[row] * targets[output, row]
                        voters += weights[row]
                    miss = votes / voters - targets[output, first + lane]
                    errors[m] += weights[first + lane] * miss * miss


@part
def _pack(block: Block, lines: Indices, n_train: int, packed: Block) -> None:
    """Copy the training rows in the order in which they are read: 4 rows of each input in turn."""
    for first in range(0, len(lines), LANES):
        for row in range(0, n_train, 4):
            for i in range(first, min(first + LANES, len(lines))):
                for offset in range(4):
                    place = np.uintp(row * len(lines) + 4 * i + offset)
                    packed[place] = block[np.uintp(lines[i]), np.uintp(row + offset)]


@part
def _find_nearest(
    block: Block,
    lines: Indices,
    packed: Block,
    norms: Block,
    n_train: int,
    first: int,
    queries: Block,
    nearest: Block,
) -> None:
    """Fill `nearest` with the smallest distances of two vectors of test rows, from `first` on.

    |q − t|² = |q|² + |t|² − 2 q·t, for 32 test rows and 4 training rows at a time.
    """
    for i in range(len(lines)):
        for half in (0, LANES):
            query = load(block, lines[i] * block.shape[1] + first + half)
            store(queries, 2 * LANES * i + half, query * -2)
    norm_a, norm_b = load(norms, first), load(norms, first + LANES)
    far = splat(FAR)
    best_a = best_b = (far, far, far, far, far)
    for row in range(0, n_train, 4):
        n0, n1, n2, n3 = norms[row], norms[row + 1], norms[row + 2], norms[row + 3]
        a0, a1, a2, a3 = norm_a + n0, norm_a + n1, norm_a + n2, norm_a + n3
        b0, b1, b2, b3 = norm_b + n0, norm_b + n1, norm_b + n2, norm_b + n3
        for i in range(len(lines)):
            a, b = load(queries, 2 * LANES * i), load(queries, 2 * LANES * i + LANES)
            at = row * len(lines) + 4 * i
            t0, t1 = broadcast(packed, at), broadcast(packed, at + 1)
            t2, t3 = broadcast(packed, at + 2), broadcast(packed, at + 3)
            a0, a1, a2, a3 = a0 + a * t0, a1 + a * t1, a2 + a * t2, a3 + a * t3
            b0, b1, b2, b3 = b0 + b * t0, b1 + b * t1, b2 + b * t2, b3 + b * t3
        best_a = _insert(_insert(best_a, a0, row), a1, row + 1)
        best_b = _insert(_insert(best_b, b0, row), b1, row + 1)
        best_a = _insert(_insert(best_a, a2, row + 2), a3, row + 3)
        best_b = _insert(_insert(best_b, b2, row + 2), b3, row + 3)
    for rank in range(NEIGHBOURS):
        store(nearest, 2 * LANES * rank, best_a[rank])
        store(nearest, 2 * LANES * rank + LANES, best_b[rank])


@part
def _insert(best: tuple[Lanes, ...], distance: Lanes, row: int) -> tuple[Lanes, ...]:
    """Sort a training row's distance into each lane's five smallest, without a branch."""
    first, rest = _ordered(best[0], with_low_bits(distance, ROW_BITS, row))
    second, rest = _ordered(best[1], rest)
    third, rest = _ordered(best[2], rest)
    fourth, rest = _ordered(best[3], rest)
    return first, second, third, fourth, _ordered(best[4], rest)[0]


@part
def _ordered(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    return if_less(a, b, a, b), if_less(b, a, a, b)
