"""A genetic algorithm over masks."""

import numpy as np

from feature_env.arrays import Mask

from ..planning.procedure import MAX_SIZE, Procedure, Steps
from ..planning.racing import play_off

MAX_POPULATION = 64
TOURNAMENT = 3
FINALISTS = 8


class GeneticPolicy(Procedure):
    """Tournament selection, uniform crossover, mutation and elitism; fitness is the reward.

    The paper says only that its algorithm is a basic one. Ours departs from the textbook so that
    it works on wide tables and noisy scores:

    - The first generation spans all sizes, and mutation adds as many features as it drops.
    - A generation is one episode. The elite is scored again in each, so luck does not last.
    - The last twentieth of the budget goes to a play-off among the fittest.
    - With fewer evaluations than features, only that many of the most relevant take part.
    """

    def play(self) -> Steps[None]:
        allowance, problem = self.allowance, self.problem
        self.free = np.setdiff1d(self.shortlist(allowance.left), np.flatnonzero(problem.keep))
        n_kept = int(problem.keep.sum())
        self.fewest = problem.min_features - n_kept
        self.most = min(problem.max_features - n_kept, len(self.free))
        if not self.most:
            return
        size = min(max(int(allowance.evaluations**0.5), 4), MAX_POPULATION, allowance.batch)
        size = min(size, allowance.evaluations)
        reserve, episodes_reserved = allowance.evaluations // 20, allowance.episodes // 20
        population = self._first_generation(size)  # bool [size, free features]
        popularity = np.zeros(problem.n_features)
        while True:
            masks = np.tile(problem.keep, (size, 1))
            masks[:, self.free] = population
            scores = yield masks
            fittest_first = np.lexsort((population.sum(axis=1), -scores))
            self.best = masks[fittest_first[0]]
            popularity += 0.1 * (masks.mean(axis=0) - popularity)
            self.rank_by(popularity)
            if allowance.evaluations - size < reserve or allowance.episodes <= episodes_reserved:
                break
            population = self._next_generation(population[fittest_first])
        finalists = masks[fittest_first[:FINALISTS]]
        self.best = yield from play_off(self.best, finalists, allowance.share(1))

    def _first_generation(self, size: int) -> Mask:
        largest = max(min(self.most, MAX_SIZE), self.fewest)
        sizes = np.geomspace(min(max(self.fewest, 4), largest), largest, size)
        return self._repaired(self._sprinkle(np.ones((size, len(self.free)), bool), sizes))

    def _next_generation(self, ranked: Mask) -> Mask:
        """The elite and the children of a population that is sorted from the fittest down."""
        n_elite = max(1, len(ranked) // 8)
        n_children = len(ranked) - n_elite
        entrants = self.rng.integers(len(ranked), size=(2, n_children, TOURNAMENT))
        mothers, fathers = ranked[entrants.min(axis=2)]
        children = np.where(self.rng.random(mothers.shape) < 0.5, mothers, fathers)
        children ^= self._sprinkle(children, 1.0) | self._sprinkle(~children, 1.0)
        return np.vstack([ranked[:n_elite], self._repaired(children)])

    def _sprinkle(self, among: Mask, expected: float | np.ndarray) -> Mask:
        """Pick, on average, `expected` of the true places in each row."""
        chance = expected / np.maximum(among.sum(axis=1), 2)
        picked: Mask = among & (self.rng.random(among.shape) < chance[:, None])
        return picked

    def _repaired(self, population: Mask) -> Mask:
        """Add or drop features at random until each member has a legal size."""
        for member in population:
            size = int(member.sum())
            if excess := size - min(max(size, self.fewest), self.most):
                places = np.flatnonzero(member == (excess > 0))
                member[self.rng.choice(places, abs(excess), replace=False)] = excess < 0
        return population
