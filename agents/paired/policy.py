"""The paired policy: screen, learn in pairs, and race the finalists."""

import math

import numpy as np
from scipy.special import logit

from feature_env import Problem
from feature_env.arrays import Floats, Mask
from feature_env.screening import screen

from ..planning.procedure import Procedure, Steps
from ..planning.racing import play_off
from .candidates import prefixes
from .closing import as_good_as_all, best_swap
from .learner import PairedLearner
from .opening import score_suggestions, two_leaders
from .prices import hedge, prices

POOL = 1_000  # agents; the features that the screens place lower stay out
EVALUATIONS_PER_FEATURE = 100
ENOUGH_AT_A_FREE_SIZE = 4_000
FIRST_RATE, LAST_RATE = 0.5, 0.15
LEARNING_SHARE = 0.68  # of the budget
PATIENCE = 0.4  # a learner has settled when its choice stands for this share of its episodes
TOLERANCE = 0.005  # the share of the whole gain by which the answer may trail all features


class PairedPolicy(Procedure):
    """The default. It needs no tuning, sets its own budget, and stops when it has converged.

    1. Race the subsets that the screens suggest, and set each feature's price.
    2. From each of the two leaders, let a `PairedLearner` play until its choice settles.
    3. Race their answers, and then single swaps of the winner.
    4. If the size is free, grow the answer until it is as good as all features.
    """

    guided = False  # True during step 2

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        self.enough = EVALUATIONS_PER_FEATURE * problem.n_features
        if problem.min_features < problem.max_features:  # no need to fight over the last place
            self.enough = min(self.enough, ENOUGH_AT_A_FREE_SIZE)
        super().__init__(problem, rng)
        self.seen = screen(problem)
        self.prices = np.zeros(problem.n_features)
        self.favour = np.zeros(problem.n_features)
        place = np.min([np.argsort(order) for order in self.seen.orders.values()], axis=0)
        self.rank_by(-place)
        self.pool = self.order[~problem.keep[self.order]][: max(POOL, 2 * problem.min_features)]
        self.best = prefixes(problem, self.order, [self.seen.credible.sum()])[0]

    def tell(self, masks: Mask, scores: Floats) -> None:
        super().tell(masks, scores - masks @ self.prices)

    def probabilities(self) -> Floats:
        """Half the learners' mean p, and half the closing races' verdict."""
        return (self.favour + self.subset()) / 2

    def play(self) -> Steps[None]:
        problem, allowance = self.problem, self.allowance
        has_choice = problem.keep.sum() < problem.max_features
        if not has_choice or problem.min_features == problem.n_features or allowance.left < 4:
            return
        suggested, order, stakes = yield from score_suggestions(problem, self.seen, allowance)
        self.best, self.prices = suggested[0], prices(problem, self.seen, stakes)
        self.rank_by(-np.argsort(order))
        leaders = yield from two_leaders(suggested, allowance.share(20))
        self.best = leaders[0]

        yield from self._learn_from(leaders if allowance.left >= 1_000 else leaders[:1])

        is_free = problem.min_features < problem.max_features
        movable = self.pool[np.argsort(-self.favour[self.pool], kind="stable")]
        for rounds_left in (3, 2, 1):
            share = allowance.share(rounds_left + is_free)
            self.best = yield from best_swap(problem, self.best, movable, share)

        if is_free:
            hedged = self.best | self.mask(hedge(problem, self.seen, stakes))
            self.best = problem.resized(hedged, self.best + self.favour)
        if problem.max_features == problem.n_features:
            self.prices, tolerance = 0 * self.prices, TOLERANCE * stakes.gain
            self.best = yield from as_good_as_all(
                problem, self.best, self.order, tolerance, allowance
            )
        # The chosen features keep the winning screen's order: their p are all near 1.
        merit = np.where(self.best, 2 * problem.n_features - np.argsort(self.order), self.favour)
        self.rank_by(merit)

    def _learn_from(self, starts: Mask) -> Steps[None]:
        """Learn once from each start, and race the answers against their consensus."""
        problem = self.problem
        share = self.allowance.share(len(starts) / LEARNING_SHARE)
        finalists, beliefs = [*starts], []
        for start in starts:
            yield from self._learn(start, share.evaluations, share.episodes)
            finalists.append(self.best)
            beliefs.append(self.favour.copy())
        self.favour = np.mean(beliefs, axis=0)
        sizes = ((self.favour > 0.5) | problem.keep).sum() * np.array([1, 0.8, 1.25, 0.6, 1.6])
        consensus = prefixes(problem, np.argsort(-self.favour, kind="stable"), sizes)
        share = self.allowance.share(4)
        self.best = yield from play_off(self.best, np.vstack([finalists, consensus]), share, 8)

    def _learn(self, start: Mask, evaluations: int, episodes: int) -> Steps[None]:
        """Play main against guide from around `start`. `favour` follows p's recent mean."""
        problem, pool = self.problem, self.pool
        kept = int(problem.keep.sum())
        sizes = problem.min_features - kept, min(problem.max_features - kept, len(pool))
        learner = PairedLearner(self._first_theta(start[pool]), self.rng, sizes)
        n_pairs = int(np.clip(evaluations // 80, 1, 8))
        if 0 < episodes * 2 * n_pairs < evaluations:  # few episodes: make each one count
            n_pairs = min(math.ceil(evaluations / (2 * episodes)), self.allowance.batch // 2)
        episodes = min(episodes, evaluations // (2 * n_pairs), self.allowance.left // (2 * n_pairs))
        belief, settled_at = learner.probabilities(), 0

        for episode in range(episodes):
            learner.rate = FIRST_RATE * (LAST_RATE / FIRST_RATE) ** (episode / episodes)
            actions = learner.act(n_pairs)
            self.guided = True
            scores = yield self._whole(actions)
            learner.learn(actions, scores)
            belief += (learner.probabilities() - belief) * min(1, 8 / episodes)
            self.favour[pool] = belief
            choice = self._whole(learner.select(belief - 0.5))
            if (choice != self.best).any():
                self.best, settled_at = choice, episode
            elif episode - settled_at > max(10, episodes * PATIENCE):
                break
        self.guided = False

    def _first_theta(self, start: Mask) -> Floats:
        """Favour `start`, and try a few others at a time: the more often, the higher placed."""
        appeal = (np.arange(len(start)) + 5.0) ** -0.7 * ~start
        outsiders = max(3, 0.3 * start.sum()) * appeal / (appeal.sum() or 1)
        theta: Floats = logit(np.where(start, 0.75, np.minimum(outsiders, 0.4)))
        return theta

    def _whole(self, actions: Mask) -> Mask:
        """The pool's actions as masks over all features."""
        masks = np.zeros((*actions.shape[:-1], self.problem.n_features), bool)
        masks[..., self.pool] = actions
        return masks | self.problem.keep
