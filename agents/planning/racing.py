"""Find the best of some subsets when scores are noisy and the budget is short."""

import numpy as np

from feature_env.arrays import Floats, Indices, Mask

from .allowance import Allowance
from .procedure import Steps

_FEWEST_AFTER_HALVING = 4


def first_copies(masks: Mask) -> Indices:
    """The positions of the masks that repeat no earlier one."""
    firsts: dict[bytes, int] = {}
    for position, mask in enumerate(masks):
        firsts.setdefault(mask.tobytes(), position)
    return np.array(list(firsts.values()), np.intp)


def gains_over(rival: Mask, masks: Mask, share: Allowance) -> Steps[Floats]:
    """Each mask's score less that of `rival`, which joins every ask and so shares its draw."""
    gains = []
    for first in range(0, len(masks), share.batch - 1):
        scores = yield np.vstack([rival, masks[first : first + share.batch - 1]])
        share.spend(len(scores))
        gains.append(scores[1:] - scores[0])
    return np.concatenate(gains)


def race(rival: Mask, masks: Mask, share: Allowance, rounds: int) -> Steps[tuple[Indices, Floats]]:
    """Score all masks once, and then ever fewer of the leaders on further draws.

    `share` must cover the first round. Returns the masks' positions from best to worst, with
    ties going to the smaller subset, and each mask's mean gain over `rival`.
    """
    total, count, sizes = np.zeros(len(masks)), np.zeros(len(masks)), masks.sum(axis=1)
    standing = np.arange(len(masks))
    n_running = len(masks)
    for rounds_left in reversed(range(rounds)):
        running = standing[:n_running]
        gains = yield from gains_over(rival, masks[running], share)
        if count.max() == 1 and np.array_equal(gains, total[running]):
            break  # the scores do not vary, so more rounds would tell nothing
        total[running] += gains
        count[running] += 1
        standing = np.lexsort((sizes, -total / count, -count))
        affordable = max(2, share.share(max(rounds_left, 1)).comparisons)
        n_running = min(n_running, affordable, max(n_running // 2, _FEWEST_AFTER_HALVING))
        if n_running > share.comparisons:
            break
    return standing, total / count


def play_off(holder: Mask, masks: Mask, share: Allowance, rounds: int = 10) -> Steps[Mask]:
    """The best of `holder` and `masks`. If `share` is short, the later masks are left out."""
    distinct = masks[first_copies(masks)]
    challengers = distinct[(distinct != holder).any(axis=1)][: share.comparisons]
    if not len(challengers):
        return holder
    standing, gains = yield from race(holder, challengers, share, rounds)
    leader: Mask = challengers[standing[0]]
    return leader if (gains[standing[0]], -leader.sum()) > (0, -holder.sum()) else holder
