"""The paired policy: screen, learn in pairs, and race the finalists."""

import math

import numpy as np
from scipy.special import logit

from feature_env import Problem
from feature_env.arrays import Floats, Indices, Mask
from feature_env.screening import screen

from ..planning.procedure import Procedure, Steps
from ..planning.racing import gains_over, play_off, race
from . import candidates
from .learner import PairedLearner
from .prices import hedge, prices

POOL = 1_000  # agents; the features that the screens place lower stay out
LARGEST_START = 256
EVALUATIONS_PER_FEATURE = 100
FIRST_RATE, LAST_RATE = 0.5, 0.15
LEARNING_SHARE = 0.68  # of the budget
PATIENCE = 0.4  # a learner has settled when its choice stands for this share of its episodes
TOLERANCE = 0.01  # the share of the whole gain by which the answer may trail all features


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
        super().__init__(problem, rng)
        self.seen = screen(problem)
        self.prices = np.zeros(problem.n_features)
        self.favour = np.zeros(problem.n_features)
        self.gain, self.hedge = 0.0, 0
        place = np.min([np.argsort(order) for order in self.seen.orders.values()], axis=0)
        self.rank_by(-place)
        self.pool = self.order[~problem.keep[self.order]][: max(POOL, 2 * problem.min_features)]
        self.best = self._prefixes(self.order, [self.seen.credible.sum()])[0]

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
        leaders = yield from self._open()
        leaders = leaders[: 1 + (allowance.left >= 1_000)]

        share = allowance.share(len(leaders) / LEARNING_SHARE)
        finalists, beliefs = [*leaders], []
        for start in leaders:
            belief = yield from self._learn(start, share.evaluations, share.episodes)
            finalists.append(self.best)
            beliefs.append(belief)
        self.favour = np.mean(beliefs, axis=0)
        by_favour = self.pool[np.argsort(-self.favour[self.pool], kind="stable")]
        order = problem.ranked(problem.keep, self.favour)
        size = ((self.favour > 0.5) | problem.keep).sum()
        finalists += [*self._prefixes(order, size * np.array([1, 0.8, 1.25, 0.6, 1.6]))]
        self.best = yield from play_off(self.best, np.array(finalists), allowance.share(4), 8)

        is_free = problem.min_features < problem.max_features
        for rounds_left in (3, 2, 1):
            yield from self._swap(by_favour, rounds_left + is_free)
        if is_free:
            priority = 1.0 * self.best + self.favour
            self.best = problem.resized(
                self.best | self.mask(self.seen.plausible[: self.hedge]), priority
            )
            yield from self._match_all_features()
        self.rank_by(1.0 * self.best, np.where(self.best, -np.argsort(self.order), self.favour))

    def _open(self) -> Steps[Mask]:
        """Score the screens' suggestions, set the prices, and return the best two."""
        problem, allowance = self.problem, self.allowance
        largest = np.clip(LARGEST_START, problem.min_features, problem.max_features)
        ratio = 1.5 if allowance.left >= 1_000 else 2.5
        sizes = [self.seen.credible.sum(), *candidates.ladder(problem.min_features, largest, ratio)]
        orders = list(self.seen.orders.values())
        suggested = np.hstack([self._prefixes(o, np.minimum(sizes, largest)) for o in orders])
        suggested = suggested.reshape(-1, problem.n_features)
        first = np.sort(np.unique(np.packbits(suggested, axis=1), True, axis=0)[1])
        first = first[:: math.ceil(len(first) / min(2 * allowance.batch, allowance.left // 4))]

        scores = yield np.vstack([problem.keep, suggested[first]])
        # Larger subsets, and those of forward selection, have been fitted to these rows.
        modest = suggested[first].sum(axis=1) <= suggested[0].sum()
        modest &= np.array(list(self.seen.orders))[first % len(orders)] != "forward"
        no_features, top = scores[0], scores[1:][modest].max(initial=scores[0])
        self.gain, self.prices = top - no_features, prices(problem, self.seen, no_features, top)
        self.hedge = 0 if problem.cost.any() else hedge(problem, no_features, top)
        ranking = first[np.argsort(suggested[first] @ self.prices - scores[1:], kind="stable")]
        self.best = suggested[ranking[0]]
        self.rank_by(-np.argsort(orders[ranking[0] % len(orders)]))

        share = allowance.share(20)
        rivals = suggested[ranking[1 : 1 + min(share.comparisons // 2, 11)]]
        if not len(rivals):
            return suggested[ranking[:2]]
        standing, gains = yield from race(self.best, rivals, share, 6)
        leaders = np.array([self.best, rivals[standing[0]]])[:: -1 if gains[standing[0]] > 0 else 1]
        self.best = leaders[0]
        return leaders

    def _learn(self, start: Mask, evaluations: int, episodes: int) -> Steps[Floats]:
        """Play main against guide from around `start`. Return each feature's late mean p."""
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
        return self.favour.copy()

    def _first_theta(self, start: Mask) -> Floats:
        """Favour `start`, and try a few others at a time: the more often, the higher placed."""
        appeal = (np.arange(len(start)) + 5.0) ** -0.7 * ~start
        outsiders = max(3, 0.3 * start.sum()) * appeal / (appeal.sum() or 1)
        theta: Floats = logit(np.where(start, 0.75, np.minimum(outsiders, 0.4)))
        return theta

    def _swap(self, order: Indices, parts: int) -> Steps[None]:
        share = self.allowance.share(parts)
        neighbours = candidates.swaps(
            self.best,
            order,
            share.comparisons // 5,
            (self.problem.min_features, self.problem.max_features),
        )
        if len(neighbours):
            self.best = yield from play_off(self.best, neighbours, share, 8)

    def _match_all_features(self) -> Steps[None]:
        """Many weak features can add up to much, though none is worth its price alone."""
        problem, allowance = self.problem, self.allowance
        sizes = candidates.ladder(self.best.sum(), problem.max_features)[1:]
        larger = self._prefixes(problem.ranked(self.best, -np.argsort(self.order)), sizes)
        self.prices = np.zeros(problem.n_features)

        def leads(masks: Mask) -> Steps[Floats]:
            draws = min(6, allowance.comparisons // (len(masks) + 1))
            total = np.zeros(len(masks))
            for _ in range(draws):
                total += yield from gains_over(self.best, masks, allowance.share(1))
            return total / max(draws, 1)

        if len(larger) and (yield from leads(larger[-1:]))[0] > TOLERANCE * self.gain:
            gains = yield from leads(larger)
            if gains.max() > TOLERANCE * self.gain:
                self.best = larger[np.argmax(gains >= gains.max() - TOLERANCE * self.gain)]

    def _prefixes(self, order: Indices, sizes: object) -> Mask:
        """The kept features and the first of `order`, at the legal sizes nearest to `sizes`."""
        problem = self.problem
        legal = np.clip(np.round(np.asarray(sizes)), problem.min_features, problem.max_features)
        return candidates.prefixes(problem.ranked(problem.keep, -np.argsort(order)), legal)

    def _whole(self, actions: Mask) -> Mask:
        """The pool's actions as masks over all features."""
        masks = np.zeros((*actions.shape[:-1], self.problem.n_features), bool)
        masks[..., self.pool] = actions
        return masks | self.problem.keep
