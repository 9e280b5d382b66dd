"""Which of many tests to believe. A test's surprise is −log of its p-value."""

import numpy as np

from ..arrays import Floats, Mask

CREDIBLE, PLAUSIBLE, IN_A_CROWD = 0.01, 0.07, 0.3  # the share of flukes that each may hold
SMALLEST_CROWD, SMALLEST_CROWD_SHARE = 8, 0.05


def discoveries(surprise: Floats, flukes: float = CREDIBLE) -> Mask:
    """Benjamini and Hochberg's rule: few of the accepted tests are expected to be flukes."""
    descending = np.sort(surprise)[::-1]
    bars = np.log(len(surprise) / flukes / np.arange(1, len(surprise) + 1))
    accepted: Mask = surprise >= descending[descending > bars].min(initial=np.inf)
    return accepted


def crowd(surprise: Floats) -> Mask:
    """Tests that prove nothing alone, if there are too many of them for chance; else none."""
    useless_share = min(1, 2 * (1 + (surprise < np.log(2)).sum()) / len(surprise))  # Storey's
    accepted = discoveries(surprise, IN_A_CROWD / useless_share)
    is_large = accepted.sum() >= max(SMALLEST_CROWD, SMALLEST_CROWD_SHARE * len(surprise))
    # By chance, a surprise has a mean of 1 and a variance of 1.
    is_beyond_chance = (surprise.mean() - 1) * np.sqrt(len(surprise)) > 2
    members: Mask = accepted & is_large & is_beyond_chance
    return members
