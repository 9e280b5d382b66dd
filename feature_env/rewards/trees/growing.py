"""One tree, grown by always cutting the leaf that gains most.

`bins` are uint8 [input, row], and `slopes` are float32 [training row, 2]: the loss's gradient and
its curvature. The rows after the training rows are only sorted into the leaves.

A histogram is float [bin, 3]: the gradient, the curvature and the count of a leaf's rows in each
bin of one input. The smaller side of a cut becomes the new leaf. Only its rows are counted, and
the side that stays has what is left.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from ...arrays import Array, Block, Floats
from ...compiling import part
from .bins import BINS, GAP

LEAVES, L2, LEAST_CURVATURE = 12, 1.0, 1e-3
GRADIENT, CURVATURE, COUNT = range(3)
AT_A_TIME = 16  # inputs, whose histograms fit in the fastest cache
MAX_KEPT = 8_192  # inputs; to bound the memory, the others' histograms are counted anew

Sums: TypeAlias = tuple[float, float, float]


class Cut(NamedTuple):
    """Parts a leaf's rows into those up to `bin` of an input, and those above it."""

    gain: float
    input: int
    bin: int
    gaps_are_above: bool
    above_moves: bool


NO_CUT = Cut(0.0, 0, 0, False, False)


def room_for_histograms(n_inputs: int) -> Floats:
    """Scratch space for `grow`: float [leaf, input, bin, 3]."""
    return np.empty((LEAVES, min(n_inputs, MAX_KEPT + AT_A_TIME), BINS + 1, 3))


@part
def grow(
    bins: Array,
    slopes: Block,
    smallest_leaf: int,
    histograms: Floats,
    leaf_of_row: Array,
    steps: Floats,
) -> None:
    """Fill in each row's leaf, and each leaf's Newton step."""
    rows, cuts, parent = np.empty(len(slopes) + 1, np.uint32), [NO_CUT] * LEAVES, 0
    for row in range(len(leaf_of_row)):
        leaf_of_row[row] = 0

    for new in range(LEAVES):
        for turn in range(2 if new else 1):
            leaf = parent if turn else new
            count, whole = _find_rows(leaf, leaf_of_row, slopes, rows)
            steps[leaf], cuts[leaf] = -whole[GRADIENT] / (whole[CURVATURE] + L2), NO_CUT
            if new == LEAVES - 1:  # the tree is full, so no cut is wanted
                continue
            for first in range(0, len(bins), AT_A_TIME):
                some = bins[first : first + AT_A_TIME]
                own = histograms[leaf, min(first, MAX_KEPT) :][: len(some)]
                if turn and first < MAX_KEPT:
                    _subtract(own, histograms[new, first:])
                else:
                    _count(own, some, slopes, rows[:count])
                if count < 2 * smallest_leaf:
                    continue
                for i in range(len(some)):
                    cuts[leaf] = _better_cut(cuts[leaf], first + i, own[i], whole, smallest_leaf)

        for leaf in range(new + 1):
            parent = leaf if cuts[leaf].gain > cuts[parent].gain else parent
        if cuts[parent].gain == 0 or new == LEAVES - 1:
            return
        _move_rows(cuts[parent], bins[cuts[parent].input], leaf_of_row, parent, new + 1)


@part
def _find_rows(leaf: int, leaf_of_row: Array, slopes: Block, rows: Array) -> tuple[int, Sums]:
    """List a leaf's training rows in `rows`. Return how many they are, and their sums."""
    count, gradient, curvature = 0, 0.0, 0.0
    for row in range(len(slopes)):
        rows[np.uintp(count)] = row
        count += leaf_of_row[row] == leaf
    for row in rows[:count]:
        gradient += slopes[row, GRADIENT]
        curvature += slopes[row, CURVATURE]
    return count, (gradient, curvature, float(count))


@part
def _count(histograms: Floats, bins: Array, slopes: Block, rows: Array) -> None:
    cells = histograms.reshape(-1)
    for cell in range(len(cells)):
        cells[cell] = 0
    for row in rows:
        gradient, curvature = slopes[row, GRADIENT], slopes[row, CURVATURE]
        for i in range(len(bins)):
            bin = bins[i, row]
            histograms[i, bin, GRADIENT] += gradient
            histograms[i, bin, CURVATURE] += curvature
            histograms[i, bin, COUNT] += 1


@part
def _subtract(histograms: Floats, moved: Floats) -> None:
    cells, moved_cells = histograms.reshape(-1), moved.reshape(-1)
    for cell in range(len(cells)):
        cells[cell] -= moved_cells[cell]


@part
def _better_cut(best: Cut, input: int, histogram: Floats, whole: Sums, smallest_leaf: int) -> Cut:
    """The best cut of one input, with its gaps on either side, if that beats `best`."""
    has_gaps, uncut = histogram[GAP, COUNT] > 0, whole[GRADIENT] ** 2 / (whole[CURVATURE] + L2)
    for gaps_are_below in range(1 + has_gaps):
        g = h = n = 0.0  # the sums below the cut; G, H and N are those above it
        if gaps_are_below:
            g, h, n = histogram[GAP, 0], histogram[GAP, 1], histogram[GAP, 2]
        for bin in range(BINS):
            g, h, n = g + histogram[bin, 0], h + histogram[bin, 1], n + histogram[bin, 2]
            G, H, N = whole[0] - g, whole[1] - h, whole[2] - n
            if smallest_leaf > N:
                break
            gain = g * g / (h + L2) + G * G / (H + L2) - uncut
            # A tie, up to rounding, goes to the first input.
            if gain > best.gain + 1e-10 and n >= smallest_leaf and min(h, H) >= LEAST_CURVATURE:
                # Where training has no gaps, those in the test rows join the larger side.
                best = Cut(gain, input, bin, not gaps_are_below if has_gaps else n <= N, n > N)
    return best


@part
def _move_rows(cut: Cut, line: Array, leaf_of_row: Array, parent: int, new: int) -> None:
    for row in range(len(line)):
        is_above = cut.gaps_are_above if line[row] == GAP else line[row] > cut.bin
        moves = (leaf_of_row[row] == parent) & (is_above == cut.above_moves)
        leaf_of_row[row] = new if moves else leaf_of_row[row]
