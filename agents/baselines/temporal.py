"""Temporal-difference learning on the lattice of subsets: Rasoul 2021 and Fard 2013."""

import heapq
import math
from collections import Counter, defaultdict

import numpy as np

from feature_env.arrays import Mask

from ..planning.procedure import MAX_SIZE, Steps
from ..planning.racing import play_off
from .ranking import Ranker

ALPHA, GAMMA = 0.5, 0.99
DECLINES = 3  # in a row end a walk
IDLE_WALKS = 50  # in a row that meet no new subset end the search
CLOSING_PARTS = 10  # one part of the budget is for the closing step
CURIOSITY = 0.1
FINALISTS = 8

State = frozenset[int]  # positions in `pool`


class RasoulPolicy(Ranker):
    """Walks from the empty subset, adding a feature at each step, and ranks by average reward.

    A step's reward is the change in score, and V(s) += α (r + γ V(s') - V(s)). The action is
    ε-greedy on each feature's average of rewards, so V is learned but does not steer. A walk ends
    at `max_features`, or after three steps in a row without a gain. The answer is the ranking's
    best-scoring prefix.

    Our choices: α = 0.5 and γ = 0.99; features that were never tried go first; a subset is scored
    once, and a game's episode is one new subset; and one feature takes part for each four
    evaluations, the most relevant first.
    """

    fresh_splits = False  # scores of different episodes are compared
    epsilon = 0.1

    def play(self) -> Steps[None]:
        allowance = self.allowance
        pool = self.shortlist(allowance.singles // 4)
        self.pool = pool[~self.problem.keep[pool]]
        self.n_kept = len(pool) - len(self.pool)
        self.scores: dict[State, float] = {}
        self.value: defaultdict[State, float] = defaultdict(float)
        self.average, self.tries = np.zeros((2, len(self.pool)))
        self._reserve, self._record = allowance.share(CLOSING_PARTS), -np.inf
        idle = 0
        while self._can_ask() and idle < IDLE_WALKS:
            known = len(self.scores)
            yield from self._walk()
            idle = idle + 1 if len(self.scores) == known else 0
        tried = self.tries > 0
        self.adopt(self.pool[tried], self.average[tried])
        yield from self.close()

    def close(self) -> Steps[None]:
        yield from self.best_prefix()

    def choose(self, state: State) -> int:
        """The feature to add."""
        return self.epsilon_greedy(list(state))

    def epsilon_greedy(self, barred: list[int]) -> int:
        if self.rng.random() < self.epsilon:
            appeal = self.rng.random(len(self.pool))
        else:
            appeal = np.where(self.tries > 0, self.average, np.inf)
        appeal[barred] = -np.inf
        return int(appeal.argmax())

    def learn(self, state: State, action: int, reward: float) -> None:
        following = self.value[state | {action}]
        self.value[state] += ALPHA * (reward + GAMMA * following - self.value[state])
        self.tries[action] += 1
        self.average[action] += (reward - self.average[action]) / self.tries[action]

    def mask_of(self, state: State) -> Mask:
        return self.mask(self.pool[list(state)])

    def is_answer(self, state: State) -> bool:
        return self.n_kept + len(state) >= self.problem.min_features

    def _walk(self) -> Steps[None]:
        longest = min(self.problem.max_features - self.n_kept, len(self.pool), MAX_SIZE)
        state, declines = State(), 0
        score = yield from self._score(state)
        while len(state) < longest and declines < DECLINES and self._can_ask():
            action = self.choose(state)
            reward = (yield from self._score(state | {action})) - score
            self.learn(state, action, reward)
            state, score = state | {action}, score + reward
            declines = declines + 1 if reward <= 0 and self.is_answer(state) else 0

    def _score(self, state: State) -> Steps[float]:
        if state not in self.scores:
            mask = self.mask_of(state)
            self.scores[state] = float((yield mask[None])[0])
            if self.is_answer(state) and self.scores[state] > self._record:
                self.best, self._record = mask, self.scores[state]
        return self.scores[state]

    def _can_ask(self) -> bool:
        left, reserve = self.allowance, self._reserve
        return left.evaluations > reserve.evaluations and left.episodes > reserve.episodes


class FardPolicy(RasoulPolicy):
    """The same walks, steered through the graph of visited subsets, with a closing wrapper step.

    We know only that Fard prefers promising and little-visited states, and read that as an upper
    confidence bound: from a known subset, follow the edge with the highest r + γ V(s') plus a
    bonus for few visits. A subset that was left n times has about √n edges; a new one is chosen
    as Rasoul does. At the end the best visited subsets (the wrapper) meet the prefixes of the
    ranking by average reward (the filter), and the best-scoring one wins.
    """

    def play(self) -> Steps[None]:
        self.edges: defaultdict[State, Counter[int]] = defaultdict(Counter)
        yield from super().play()

    def choose(self, state: State) -> int:
        edges = self.edges[state]
        visits = edges.total()
        if len(edges) ** 2 <= visits and len(state) + len(edges) < len(self.pool):
            return self.epsilon_greedy([*state, *edges])
        bonus = CURIOSITY * abs(self.value[State()])  # in the score's own units

        def promise(action: int) -> float:
            following = state | {action}
            doubt = math.sqrt(math.log(visits) / edges[action])
            return self.scores[following] + GAMMA * self.value[following] + bonus * doubt

        return max(edges, key=promise)

    def learn(self, state: State, action: int, reward: float) -> None:
        super().learn(state, action, reward)
        self.edges[state][action] += 1

    def close(self) -> Steps[None]:
        answers = filter(self.is_answer, self.scores)
        if finalists := heapq.nlargest(FINALISTS, answers, key=self.scores.__getitem__):
            masks = np.array([self.mask_of(state) for state in finalists])
            self.best = yield from play_off(masks[0], masks, self.allowance.share(3))
        yield from self.best_prefix()
