"""Many small deep Q-networks that see the same states, trained side by side."""

import numpy as np

from feature_env.arrays import Block, Mask
from feature_env.compiling import kernel

HIDDEN = 100
LEARNING_RATE = 0.01
GAMMA = 0.9
BATCH = 32
MEMORY = 2_000
COPY_EVERY = 100


class QNetworks:
    """One network for each agent: state -> 100 ReLU units -> Q(deselect), Q(select).

    All agents replay the same steps in an update, each with its own actions and rewards.

    Attributes:
        weights: float32 [agent, parameter], laid out as `_layers` reads them.
    """

    def __init__(self, n_agents: int, state_size: int, rng: np.random.Generator) -> None:
        self.rng = rng
        width = state_size + 1  # a constant input is the hidden layer's bias
        n_parameters = (width + 2) * HIDDEN + 2
        self.weights = 0.1 * rng.standard_normal((n_agents, n_parameters), np.float32)
        self.target = self.weights.copy()
        self._mean, self._square = np.zeros((2, *self.weights.shape), np.float32)
        self._states, self._following = np.ones((2, MEMORY, width), np.float32)
        self._actions = np.zeros((MEMORY, n_agents), bool)
        self._rewards = np.zeros((MEMORY, n_agents), np.float32)
        self.steps = self.updates = 0

    def values(self, state: Block) -> Block:
        """Every agent's two Q-values, float32 [agent, 2]."""
        return _values(self.weights, np.append(state, 1).astype(np.float32)[None])

    def remember(self, state: Block, actions: Mask, rewards: Block, following: Block) -> None:
        slot = self.steps % MEMORY
        self._states[slot, :-1], self._following[slot, :-1] = state, following
        self._actions[slot], self._rewards[slot] = actions, rewards
        self.steps += 1

    def learn(self) -> None:
        """One step of Adam for every agent, on a batch from the replay memory."""
        if self.updates % COPY_EVERY == 0:
            self.target[:] = self.weights
        self.updates += 1
        slots = self.rng.integers(min(self.steps, MEMORY), size=BATCH)
        rate = LEARNING_RATE * (1 - 0.999**self.updates) ** 0.5 / (1 - 0.9**self.updates)
        _learn(
            (self.weights, self.target, self._mean, self._square),
            (self._states[slots], self._following[slots]),
            np.ascontiguousarray(self._actions[slots].T),
            np.ascontiguousarray(self._rewards[slots].T),
            np.float32(rate),
        )


@kernel
def _layers(weights: Block) -> tuple[Block, Block, Block]:
    """Views of one network: first layer [input, hidden], second [action, hidden], its bias."""
    cut = len(weights) - 2 * HIDDEN - 2
    return weights[:cut].reshape(-1, HIDDEN), weights[cut:-2].reshape(2, HIDDEN), weights[-2:]


@kernel
def _forward(weights: Block, states: Block, hidden: Block, q: Block) -> None:
    """Fill `hidden` [row, hidden], before its ReLU, and `q` [row, 2]."""
    first, second, bias = _layers(weights)
    np.dot(states, first, hidden)
    for row in range(len(states)):
        deselect, select = bias[0], bias[1]
        for unit in range(HIDDEN):
            active = max(hidden[row, unit], np.float32(0))
            deselect += active * second[0, unit]
            select += active * second[1, unit]
        q[row, 0], q[row, 1] = deselect, select


@kernel
def _values(weights: Block, state: Block) -> Block:
    q, hidden = np.empty((len(weights), 2), np.float32), np.empty((1, HIDDEN), np.float32)
    for agent in range(len(weights)):
        _forward(weights[agent], state, hidden, q[agent : agent + 1])
    return q


@kernel
def gradient(weights: Block, states: Block, actions: Mask, goals: Block) -> Block:
    """The gradient of one network's mean of (Q(state, action) - goal)²."""
    hidden, q = np.empty((len(states), HIDDEN), np.float32), np.empty((len(states), 2), np.float32)
    _forward(weights, states, hidden, q)
    slopes = np.zeros_like(weights)
    first_slope, second_slope, bias_slope = _layers(slopes)
    second = _layers(weights)[1]
    for row in range(len(states)):
        action = int(actions[row])
        error = np.float32(2 / len(states)) * (q[row, action] - goals[row])
        bias_slope[action] += error
        units, outgoing, slope = hidden[row], second[action], second_slope[action]
        for unit in range(HIDDEN):
            slope[unit] += error * max(units[unit], np.float32(0))
        for unit in range(HIDDEN):
            units[unit] = error * outgoing[unit] * np.float32(units[unit] > 0)
    np.dot(states.T, hidden, first_slope)
    return slopes


@kernel
def _learn(
    networks: tuple[Block, Block, Block, Block],
    batch: tuple[Block, Block],
    actions: Mask,
    rewards: Block,
    rate: np.float32,
) -> None:
    weights, target, mean, square = networks
    states, following = batch
    hidden, q = np.empty((BATCH, HIDDEN), np.float32), np.empty((BATCH, 2), np.float32)
    goals = np.empty(BATCH, np.float32)
    for agent in range(len(weights)):
        _forward(target[agent], following, hidden, q)
        for row in range(BATCH):
            goals[row] = rewards[agent, row] + GAMMA * max(q[row, 0], q[row, 1])
        slopes = gradient(weights[agent], states, actions[agent], goals)
        _adam(weights[agent], mean[agent], square[agent], slopes, rate)


@kernel
def _adam(weights: Block, mean: Block, square: Block, slopes: Block, rate: np.float32) -> None:
    for i in range(len(weights)):
        slope = slopes[i] + np.float32(1e-16)  # keeps dead units out of slow subnormal numbers
        mean[i] += np.float32(0.1) * (slope - mean[i])
        square[i] += np.float32(0.001) * (slope * slope - square[i])
        weights[i] -= rate * mean[i] / (np.sqrt(square[i]) + np.float32(1e-8))
