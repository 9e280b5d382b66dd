"""Each input as a small whole number, so that a tree has few thresholds to try."""

import numpy as np

from ...arrays import Array, Block
from ...compiling import kernel

BINS = 48
GAP = BINS  # the bin of a missing value


def binned(block: Block, n_train: int) -> Array:
    """uint8 [input, row]. The bins follow the quantiles of the first `n_train` rows."""
    bins = np.zeros(block.shape, np.uint8)
    _fill_bins(block, np.sort(block[:, :n_train]), bins)
    return bins


@kernel
def _fill_bins(block: Block, in_order: Block, bins: Array) -> None:
    for i in range(len(block)):
        line, known, codes = block[i], in_order[i], bins[i]
        n_known = n_distinct = 0
        for r in range(len(known)):  # gaps sort last
            n_known += not np.isnan(known[r])
            n_distinct += r == 0 or known[r] > known[r - 1]

        # A threshold lies halfway between two neighbouring values, or quantiles if they are many.
        n_marks, below = BINS if n_distinct > BINS else n_known, known[0]
        for mark in range(1, n_marks):
            above = known[mark * (n_known - 1) // (n_marks - 1)]
            if above > below:
                threshold, below = (below + above) / np.float32(2), above
                for r in range(len(line)):
                    codes[r] += line[r] > threshold
        for r in range(len(line)):
            codes[r] = GAP if np.isnan(line[r]) else codes[r]
