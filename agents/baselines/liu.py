"""Liu 2019: one deep Q-network for each feature."""

import math

import numpy as np

from feature_env.arrays import Block, Mask

from ..planning.procedure import MAX_SIZE, Procedure, Steps
from .information import Information
from .q_networks import BATCH, QNetworks
from .sample import Sample
from .states import Autoencoded, Convolved, State, Statistics

MAX_WORK = 1_000_000_000  # features² × rows, for the redundancy of all pairs
AGENTS_AN_EPISODE = 250  # with more agents than this, they learn only every few episodes


class LiuPolicy(Procedure):
    """Each feature's agent selects it or not, 90% greedily, from a state that all agents share.

    The state describes the selected columns, here by `Statistics`. The reward is the game's score
    plus mean relevance minus mean redundancy, by mutual information, shared equally among the
    agents that selected. The answer is the best-scoring subset seen.

    Departures:

    - The game's score stands for accuracy.
    - The agents act at random until the memory holds a first batch.
    - Outside the size limits, those with the highest Q(select) - Q(deselect) get their way.
    - Above 250 agents, an update comes only every 2 to 8 episodes.
    - Of more than 2,000 features, or more features than episodes, the most relevant take part.
    - In the state, a category or a group is its most varied input.
    """

    fresh_splits = False  # scores of different episodes are compared
    enough = 1_000
    epsilon = 0.1
    state_type: type[State] = Statistics

    def play(self) -> Steps[None]:
        self.n_episodes = self.allowance.singles
        features = self.shortlist(min(self.n_episodes, MAX_SIZE))[:MAX_SIZE]
        n_rows = min(max(MAX_WORK // len(features) ** 2, 200), 2_000)
        self.sample = Sample(self.problem, self.rng, features, n_rows)
        features = self.sample.features
        if len(features) <= self.problem.min_features:
            return
        self.information = Information(self.sample)
        self.redundancies = self.information.all_redundancies()
        self.inputs = self.sample.in_unit_range()
        speakers = self.sample.best_of_each(self.sample.owner, self.inputs.std(axis=1))
        describe = self.state_type(self.inputs[speakers], self.rng)

        selected = self.rng.random(len(features)) < 0.5
        state = describe(selected if selected.any() else ~selected)
        self.networks = QNetworks(len(features), len(state), self.rng)
        record, popularity = -np.inf, np.zeros(self.problem.n_features)
        for episode in range(self.n_episodes):
            wishes, urge = self._act(state)
            selected = self._legal(self.advised(wishes, selected, episode), urge)
            mask = self.mask(features[selected])
            score = float((yield mask[None])[0])
            if score > record:
                self.best, record = mask, score
            popularity += 0.01 * (mask - popularity)
            self.rank_by(popularity)
            following = describe(selected)
            self.networks.remember(state, selected, self.rewards(selected, score), following)
            state = following
            if episode >= BATCH and episode % math.ceil(len(features) / AGENTS_AN_EPISODE) == 0:
                self.networks.learn()

    def advised(self, wishes: Mask, previous: Mask, episode: int) -> Mask:
        """Liu's agents take no advice."""
        return wishes

    def rewards(self, selected: Mask, score: float) -> Block:
        """Each agent's reward, float32 [agent]."""
        chosen, size = selected.astype(np.float32), int(selected.sum())
        relevance = self.information.relevance[selected].mean()
        redundancy = chosen @ self.redundancies @ chosen / max(size * (size - 1), 1)
        return chosen * np.float32((score + relevance - redundancy) / size)

    def _act(self, state: Block) -> tuple[Mask, Block]:
        """Each agent's action, and how strongly it wants to select."""
        q = self.networks.values(state)
        urge = q[:, 1] - q[:, 0]
        explores = self.rng.random(len(urge)) < (self.epsilon if self.networks.updates else 1)
        wishes = np.where(explores, self.rng.random(len(urge)) < 0.5, urge > 0)
        return wishes, np.where(explores, self.rng.permutation(urge), urge)

    def _legal(self, wishes: Mask, urge: Block) -> Mask:
        features = self.sample.features
        priority = np.full(self.problem.n_features, -np.inf)
        priority[features] = urge
        return self.problem.resized(self.mask(features[wishes]), priority)[features]


class LiuAutoencoderPolicy(LiuPolicy):
    """`LiuPolicy` with the `Autoencoded` state."""

    state_type = Autoencoded


class LiuGraphPolicy(LiuPolicy):
    """`LiuPolicy` with the `Convolved` state."""

    state_type = Convolved
