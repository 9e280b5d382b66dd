"""Who learns from an episode. Each rule changes the Q-values, float [N, 2], in place."""

from feature_env.arrays import Floats, Mask

from .epsilon_greedy import DESELECT, SELECT

ALPHA = 0.01  # the learning rate of section 4.2


def disagreement_update(
    q: Floats, main: Mask, guide: Mask, R_t: float, alpha: float = ALPHA
) -> None:
    """Equation 5: Q(own action) += α R_t, only where main and guide differ."""
    q[:, SELECT] += alpha * R_t * (main & ~guide)
    q[:, DESELECT] += alpha * R_t * (guide & ~main)


def everyone_update(q: Floats, main: Mask, guide: Mask, R_t: float, alpha: float = ALPHA) -> None:
    """Equation 5 for every agent, as if each guide had disagreed."""
    disagreement_update(q, main, ~main, R_t, alpha)
