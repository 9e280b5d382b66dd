"""Quick statistics that say where to look first: no model is fitted and no subset is scored.

Three screens each see something that the others miss: one input at a time, inputs in
combination (forward least squares), and the products of pairs (which reveal an XOR).
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from scipy import special

from .arrays import Array, Block, Floats, Indices, Mask
from .problem import Problem
from .splits import Splitter
from .threads import one_thread

MAX_ROWS = 6_000
MAX_INPUTS = 2_500  # the most relevant inputs go on to the other two screens
MAX_STEPS = 120  # of a greedy order
PRODUCT_WORK = {2: 1.2e10, 3: 2e9}  # multiplications, for pairs and for triples
CREDIBLE, PLAUSIBLE = 0.01, 0.07  # the expected shares of flukes among such features
TWINS = 0.95  # inputs that correlate this strongly say the same thing
_CHUNK_CELLS = 1 << 21


@dataclass(frozen=True)
class Screen:
    """What the screens saw.

    Attributes:
        orders: int [N] each: the features from the most promising down, by each screen's lights.
        credible: bool [N], the features with evidence that chance does not explain.
        plausible: feature numbers, the best first: relevant alone by a laxer bar, and no twins.
    """

    orders: dict[str, Indices]
    credible: Mask
    plausible: Indices


_relevances: WeakKeyDictionary[Problem, Floats] = WeakKeyDictionary()
_screens: WeakKeyDictionary[Problem, Screen] = WeakKeyDictionary()


def relevance(problem: Problem) -> Floats:
    """The share of each feature's variance that the target explains by itself, float [N]."""
    return _by_feature(problem, _alone(problem))


def screen(problem: Problem) -> Screen:
    """Run the three screens, once for each problem."""
    if problem not in _screens:
        with one_thread("blas"):
            _screens[problem] = _screen(problem)
    return _screens[problem]


def _alone(problem: Problem) -> Floats:
    """Each input's relevance, worked out once for each problem."""
    if problem not in _relevances:
        with one_thread("blas"):
            _relevances[problem] = _Sample(problem).relevance()
    return _relevances[problem]


class _Sample:
    """Some of a problem's rows, with the target as orthonormal lines, float32 [output, row]."""

    def __init__(self, problem: Problem) -> None:
        self.encoding = problem.encoding
        rng = np.random.default_rng(0)
        self.rows = np.sort(np.concatenate(Splitter(problem).split(rng, MAX_ROWS)))
        weights = np.ones(len(self.rows)) if problem.weights is None else problem.weights[self.rows]
        self.n = weights.sum() ** 2 / (weights**2).sum()  # the effective number of rows
        self.root_weights = np.sqrt(weights / weights.sum()).astype(np.float32)
        y = problem.y[self.rows]
        lines = y == np.unique(y)[1:, None] if problem.n_classes else y[None] - y.mean()
        basis = np.linalg.qr((np.vstack([np.ones(len(y)), lines]) * self.root_weights).T)[0]
        self.targets: Block = basis.T[1:].astype(np.float32)

    def unit_lines(self, inputs: Indices) -> Block:
        """Inputs as centred lines of length 1, so that dot products are correlations."""
        block = self.encoding.standardised(inputs, self.rows, len(self.rows))
        block -= (block @ self.root_weights**2)[:, None]
        block *= self.root_weights
        block /= np.sqrt(np.einsum("ir,ir->i", block, block))[:, None] + 1e-20
        return block

    def relevance(self) -> Floats:
        inputs = np.arange(self.encoding.width)
        chunks = np.array_split(inputs, 1 + len(inputs) * len(self.rows) // _CHUNK_CELLS)
        shares = [((self.unit_lines(chunk) @ self.targets.T) ** 2).sum(axis=1) for chunk in chunks]
        return np.minimum(np.concatenate(shares, dtype=float), 1.0)

    def surprise(self, share: Array, n_fitted: Array | int = 0) -> Floats:
        """−log of the chance that a useless input would explain this share of its variance."""
        outputs = len(self.targets)
        freedom = np.maximum(self.n - n_fitted - outputs - 1, 1e-3)
        chance = special.betaincc(outputs / 2, freedom / 2, np.clip(share, 0, 1))
        surprise: Floats = -np.log(np.maximum(chance, 1e-300)) + share  # the share breaks ties
        return surprise


def _screen(problem: Problem) -> Screen:
    sample = _Sample(problem)
    alone = _alone(problem)
    inputs = np.argsort(-alone, kind="stable")[:MAX_INPUTS]
    lines = sample.unit_lines(inputs)
    steps = int(min(MAX_STEPS, len(inputs), max(2, sample.n // 3)))

    forward, shares = _forward(lines, sample.targets, steps)
    in_combination = sample.surprise(shares, np.arange(len(shares)))
    # A greedy search goes on finding flukes: only the steps before the first fluke count.
    bar = np.log(len(alone) / CREDIBLE / np.arange(1, len(shares) + 1))
    in_combination *= np.cumprod(in_combination > bar)
    surprise = sample.surprise(alone)
    np.maximum.at(surprise, inputs[forward], in_combination)

    in_pairs = _in_products(lines, sample, 2)
    if not (_discoveries(surprise).any() or _discoveries(in_pairs).any()):
        in_triples = _in_products(lines, sample, 3)  # a last resort
        in_pairs = in_triples if _discoveries(in_triples).any() else in_pairs
    np.maximum.at(surprise, inputs[: len(in_pairs)], in_pairs)
    evidence = _by_feature(problem, surprise)
    evidence -= np.log(np.bincount(problem.encoding.feature_of_input))  # each input had a try
    by_evidence = np.argsort(-evidence, kind="stable")

    def order(best_inputs: Indices) -> Indices:
        features = np.append(problem.encoding.feature_of_input[best_inputs], by_evidence)
        return features[np.sort(np.unique(features, return_index=True)[1])]

    pairs = np.argsort(-in_pairs, kind="stable")
    diverse = _diverse(lines, alone[inputs], steps)
    orders = {
        "evidence": by_evidence,
        "diverse": order(inputs[diverse]),
        "forward": order(inputs[forward]),
        "pairs": order(inputs[pairs[: _discoveries(in_pairs).sum()]]),
    }
    plausible = inputs[_distinct(lines, diverse)]
    plausible = plausible[_discoveries(sample.surprise(alone), PLAUSIBLE)[plausible]]
    return Screen(orders, _discoveries(evidence), problem.encoding.feature_of_input[plausible])


def _forward(lines: Block, targets: Block, steps: int) -> tuple[Indices, Floats]:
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


def _diverse(lines: Block, shares: Floats, steps: int) -> Indices:
    """Take the most relevant line for its mean correlation with those already taken."""
    strength, overlap = shares / (1.001 - shares), np.zeros(len(lines))
    taken = np.empty(steps, np.intp)
    for step in range(steps):
        merit = strength / (overlap / max(step, 1) + 0.05)
        merit[taken[:step]] = -1
        taken[step] = merit.argmax()
        overlap += np.abs(lines @ lines[taken[step]])
    return taken


def _distinct(lines: Block, order: Indices) -> Indices:
    """`order` without the lines that have a twin earlier in it."""
    twins = np.abs(lines[order] @ lines[order].T) > TWINS
    return order[~np.tril(twins, -1).any(axis=1)]


def _in_products(lines: Block, sample: _Sample, factors: int) -> Floats:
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


def _discoveries(surprise: Floats, flukes: float = CREDIBLE) -> Mask:
    """Benjamini and Hochberg's rule: few of the accepted tests are expected to be flukes."""
    descending = np.sort(surprise)[::-1]
    bars = np.log(len(surprise) / flukes / np.arange(1, len(surprise) + 1))
    accepted: Mask = surprise >= descending[descending > bars].min(initial=np.inf)
    return accepted


def _by_feature(problem: Problem, values: Floats) -> Floats:
    """Each feature's largest value among its inputs."""
    largest = np.zeros(problem.n_features)
    np.maximum.at(largest, problem.encoding.feature_of_input, values)
    return largest
