"""Pick a built-in reward by a short trial."""

import numpy as np

from ..arrays import Floats, Mask
from ..draws import Draws
from ..problem import Problem
from ..screening import screen
from . import make_reward

TRIAL_SIZES = (2, 4, 8, 16, 32, 64)
MARGINS = {"knn": 0.02, "trees": 0.04}  # of skill, by which each must beat the simpler models


def choose_reward(problem: Problem, seed: int = 0, n_jobs: int | None = None) -> str:
    """Try each model on the subsets that the screens suggest; a tie goes to the simpler.

    The screens look at products of pairs too, so the trial meets features that matter only
    together.
    """
    subsets = _trial_subsets(problem)
    draws = Draws(problem, fresh=True, max_rows=2_000)
    draws.reseed(seed)
    n_draws = 3 if problem.n_rows > 1_000 else 5

    def trial(name: str, masks: Mask, episodes: range) -> Floats:
        reward = make_reward(name, problem, n_jobs=n_jobs)
        return np.array([reward(masks, draws(episode)) for episode in episodes])

    # Each model picks its subset on some draws, and is judged on the others.
    picking, judging = range(n_draws, n_draws + 2), range(n_draws)
    favourite = {
        name: subsets[trial(name, subsets, picking).mean(axis=0).argmax()]
        for name in ("linear", "knn")
    }
    favourite["trees"] = favourite["linear"] | favourite["knn"] | subsets[-1]
    scores = {name: trial(name, mask[None], judging)[:, 0] for name, mask in favourite.items()}

    chosen = "linear"
    for rival, margin in MARGINS.items():
        lead = scores[rival] - scores[chosen]
        if lead.mean() > margin + lead.std():
            chosen = rival
    return chosen


def _trial_subsets(problem: Problem) -> Mask:
    """The starts of the screens' orders; the last one holds the credible features."""
    seen = screen(problem)
    ranks = [np.argsort(order) for order in seen.orders.values()]
    subsets = [rank < size for rank in ranks for size in TRIAL_SIZES]
    subsets.append(np.argsort(seen.orders["evidence"]) < min(seen.credible.sum(), TRIAL_SIZES[-1]))
    return np.array(subsets) | problem.keep
