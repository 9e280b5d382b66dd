"""Quick statistics that say where to look first: no model is fitted and no subset is scored.

Three screens each see something that the others miss: one input at a time, inputs in
combination (forward least squares), and the products of pairs (which reveal an XOR).
"""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..arrays import Block, Floats, Indices, Mask
from ..problem import Problem
from ..threads import one_blas_thread
from .combinations import diverse_order, forward_selection, given, in_products, without_twins
from .discoveries import CREDIBLE, PLAUSIBLE, crowd, discoveries
from .sample import Sample

MAX_INPUTS = 2_500  # the most relevant inputs go on to the other two screens
WILD_RANGE = 12  # standard deviations: an input that spans more has outliers
MAX_STEPS = 120  # of a greedy order


@dataclass(frozen=True)
class Screen:
    """What the screens saw.

    Attributes:
        orders: int [N] each: the features from the most promising down, by each screen's lights.
        credible: bool [N], the features with evidence that chance does not explain.
        plausible: feature numbers, the best first: relevant alone by a laxer bar, and no twins.
        crowd: feature numbers: too weak to be credible, but too many to be chance.
    """

    orders: dict[str, Indices]
    credible: Mask
    plausible: Indices
    crowd: Indices


_relevances: WeakKeyDictionary[Problem, Floats] = WeakKeyDictionary()
_screens: WeakKeyDictionary[Problem, Screen] = WeakKeyDictionary()


def relevance(problem: Problem) -> Floats:
    """The share of each feature's variance that the target explains by itself, float [N]."""
    return _by_feature(problem, _alone(problem))


def screen(problem: Problem) -> Screen:
    """Run the three screens, once for each problem."""
    if problem not in _screens:
        with one_blas_thread():
            _screens[problem] = _screen(problem)
    return _screens[problem]


def _alone(problem: Problem) -> Floats:
    """Each input's relevance, worked out once for each problem."""
    if problem not in _relevances:
        with one_blas_thread():
            _relevances[problem] = Sample(problem).relevance()
    return _relevances[problem]


def _screen(problem: Problem) -> Screen:
    sample, alone = Sample(problem), _alone(problem)
    inputs = np.argsort(-alone, kind="stable")[:MAX_INPUTS]
    lines = sample.unit_lines(inputs)
    steps = int(min(MAX_STEPS, len(inputs), max(2, sample.n // 3)))

    forward, shares = forward_selection(lines, sample.targets, steps)
    in_combination = sample.surprise(shares, np.arange(len(shares)))
    # A greedy search goes on finding flukes: only the steps before the first fluke count.
    bar = np.log(len(alone) / CREDIBLE / np.arange(1, len(shares) + 1))
    in_combination *= np.cumprod(in_combination > bar)
    surprise = sample.surprise(alone)
    is_plausible = discoveries(surprise, PLAUSIBLE)
    np.maximum.at(surprise, inputs[forward], in_combination)
    has_outliers = lines.max(axis=1) - lines.min(axis=1) > WILD_RANGE / np.sqrt(len(sample.rows))
    drowned = inputs[has_outliers & ~discoveries(surprise)[inputs]]
    surprise[drowned] = np.maximum(surprise[drowned], sample.above_median(drowned))

    in_pairs = in_products(lines, sample, 2)
    if not (discoveries(surprise).any() or discoveries(in_pairs).any()):
        in_triples = in_products(lines, sample, 3)  # a last resort
        in_pairs = in_triples if discoveries(in_triples).any() else in_pairs
    np.maximum.at(surprise, inputs[: len(in_pairs)], in_pairs)
    evidence = _by_feature(problem, surprise)
    evidence -= np.log(np.bincount(problem.encoding.feature_of_input))  # each input had a try
    by_evidence = np.argsort(-evidence, kind="stable")

    def order(best_inputs: Indices) -> Indices:
        features = np.append(problem.encoding.feature_of_input[best_inputs], by_evidence)
        return features[np.sort(np.unique(features, return_index=True)[1])]

    pairs = np.argsort(-in_pairs, kind="stable")
    diverse = diverse_order(lines, alone[inputs], steps)
    orders = {
        "evidence": by_evidence,
        "diverse": order(inputs[diverse]),
        "forward": order(inputs[forward]),
        "pairs": order(inputs[pairs[: discoveries(in_pairs).sum()]]),
    }
    plausible = inputs[without_twins(lines, diverse)]
    plausible = plausible[is_plausible[plausible]]
    credible, feature_of = discoveries(evidence), problem.encoding.feature_of_input
    weak = inputs[_weak_crowd(lines, credible[feature_of[inputs]], len(alone), sample)]
    return Screen(orders, credible, feature_of[plausible], feature_of[weak])


def _weak_crowd(lines: Block, is_credible: Mask, n_inputs: int, sample: Sample) -> Indices:
    """The lines that add a little to the credible ones, if many do and there are rows to tell."""
    known, others = np.flatnonzero(is_credible), np.flatnonzero(~is_credible)
    if n_inputs > min(len(lines), 2 * sample.n) or len(known) > sample.n / 4 or not len(others):
        return known[:0]
    return others[crowd(given(lines, known, sample)[others])]


def _by_feature(problem: Problem, values: Floats) -> Floats:
    """Each feature's largest value among its inputs."""
    largest = np.zeros(problem.n_features)
    np.maximum.at(largest, problem.encoding.feature_of_input, values)
    return largest
