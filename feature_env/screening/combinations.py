"""Screens that look at several inputs at once. `lines` are a `Sample`'s unit lines."""

import numpy as np

from ..arrays import Block, Floats, Indices
from .sample import Sample

PRODUCT_WORK = {2: 1.2e10, 3: 2e9}  # multiplications, for pairs and for triples
TWINS = 0.95  # inputs that correlate this strongly say the same thing


def forward_selection(lines: Block, targets: Block, steps: int) -> tuple[Indices, Floats]:
    """Forward selection by least squares: the lines taken, and the share that each explained."""
    cross = (lines @ targets.T).astype(float)  # of what is left of each line with each target
    left = np.ones(len(lines))
    unexplained = np.eye(len(targets))
    basis = np.zeros((steps, len(lines)))  # each step's new direction, dotted with every line
    taken, shares = [], []
    for step in range(steps):
        gains = (cross**2).sum(axis=1) / np.maximum(left, 1e-3) * (left > 1e-3)
        best = int(gains.argmax())
        if gains[best] < 1e-9:
            break
        gained = cross[best] / np.sqrt(left[best])
        taken.append(best)
        shares.append(gained @ np.linalg.solve(unexplained + 1e-5 * np.eye(len(gained)), gained))
        basis[step] = (lines @ lines[best] - basis[:step, best] @ basis[:step]) / left[best] ** 0.5
        cross -= np.outer(basis[step], gained)
        unexplained -= np.outer(gained, gained)
        left -= basis[step] ** 2
    return np.array(taken, np.intp), np.array(shares, float)


def diverse_order(lines: Block, shares: Floats, steps: int) -> Indices:
    """Take the most relevant line for its mean correlation with those already taken."""
    strength, overlap = shares / (1.001 - shares), np.zeros(len(lines))
    taken = np.empty(steps, np.intp)
    for step in range(steps):
        merit = strength / (overlap / max(step, 1) + 0.05)
        merit[taken[:step]] = -1
        taken[step] = merit.argmax()
        overlap += np.abs(lines @ lines[taken[step]])
    return taken


def without_twins(lines: Block, order: Indices) -> Indices:
    """`order` without the lines that have a twin earlier in it."""
    twins = np.abs(lines[order] @ lines[order].T) > TWINS
    return order[np.flatnonzero(~np.tril(twins, -1).any(axis=1))]


def in_products(lines: Block, sample: Sample, factors: int) -> Floats:
    """For the first lines, the surprise of their best product of two or three `factors`."""
    affordable = (PRODUCT_WORK[factors] / (sample.targets.size + 2 * len(sample.rows))) ** (
        1 / factors
    )
    values = lines[: int(min(affordable, 8 * sample.n))] / sample.root_weights
    np.clip(values, -3, 3, out=values)  # outliers would rule a product
    shares = np.zeros(len(values))
    for third in values if factors == 3 else [np.float32(1)]:
        weighted = values * (third * sample.root_weights)
        squares = values * weighted
        means = (weighted * sample.root_weights) @ values.T
        variances = np.maximum(squares @ squares.T - means**2, 0.05)
        explained = sum(((weighted * target) @ values.T) ** 2 for target in sample.targets)
        shares = np.maximum(shares, (explained / variances).max(axis=1))
    surprise: Floats = sample.surprise(shares) - (factors - 1) * np.log(len(values))
    return surprise


def given(lines: Block, known: Indices, sample: Sample) -> Floats:
    """Each line's surprise, once the `known` lines have explained what they can."""
    directions, strengths, _ = np.linalg.svd(lines[known].T, full_matrices=False)
    basis = directions[:, strengths > 1e-3]
    targets = np.linalg.qr(sample.targets.T - basis @ (basis.T @ sample.targets.T))[0]
    left = np.maximum(1 - ((lines @ basis) ** 2).sum(axis=1), 1e-2)
    return sample.surprise(((lines @ targets) ** 2).sum(axis=1) / left, basis.shape[1])
