"""What the methods that end with a ranking share: taking its best-scoring prefix."""

import numpy as np

from feature_env.arrays import Floats, Indices

from ..planning.procedure import MAX_SIZE, Procedure, Steps
from ..planning.racing import play_off

MAX_SIZES = 16  # in each of the two passes
SMALL_COST = 0.01


class Ranker(Procedure):
    """A procedure whose answer is the head of its `order`."""

    def adopt(self, features: Indices, merit: Floats | Indices) -> None:
        """Rank these features by `merit`, before all others, and answer with the first few."""
        merits = np.full(self.problem.n_features, -np.inf)
        merits[features] = merit
        self.rank_by(merits)
        self.best = self.mask(self.order[: self.subset().sum()])

    def best_prefix(self, largest: int = MAX_SIZE) -> Steps[None]:
        """Let prefixes of `order` challenge `best`: a coarse grid of sizes, then a fine one."""
        low = self.problem.min_features
        high = max(low, min(self.problem.max_features, largest))
        orders = self._orders()
        self.best = self.subset()
        for passes_left in (2, 1):
            share = self.allowance.share(passes_left)
            count = min(max(share.comparisons // (2 * len(orders)), 3), MAX_SIZES)
            sizes = np.arange(low, high + 1)
            if len(sizes) > count:
                sizes = np.unique(np.geomspace(low, high, count).round().astype(np.intp))
            prefixes = np.array([self.mask(order[:size]) for size in sizes for order in orders])
            self.best = yield from play_off(self.best, prefixes, share)
            won = self.best.sum()
            low, high = sizes[sizes < won].max(initial=low), sizes[sizes > won].min(initial=high)

    def _orders(self) -> list[Indices]:
        """`order` and, if costs differ, a version of it in which dear features fall back."""
        surcharge = self.problem.cost - self.problem.cost.min()
        if not surcharge.any():
            return [self.order]
        place = np.argsort(self.order) + 1
        return [self.order, np.lexsort((place * (surcharge + SMALL_COST), ~self.problem.keep))]
