import numpy as np
import pytest

from feature_agents.baselines.fan import vetted
from feature_agents.baselines.liu import LiuPolicy
from feature_agents.baselines.q_networks import HIDDEN, QNetworks, gradient
from feature_agents.baselines.states import Autoencoded, Convolved, Statistics
from feature_env import planted


def reference_values(weights, states):
    first, second, bias = np.split(weights, [states.shape[1] * HIDDEN, len(weights) - 2])
    return np.maximum(states @ first.reshape(-1, HIDDEN), 0) @ second.reshape(2, -1).T + bias


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    weights = QNetworks(1, 3, rng).weights[0]
    states, goals = rng.standard_normal((8, 4), np.float32), rng.standard_normal(8, np.float32)
    actions = rng.random(8) < 0.5

    def loss(weights):
        return np.mean((reference_values(weights, states)[range(8), 1 * actions] - goals) ** 2)

    nudges = 1e-6 * np.eye(len(weights))
    numerical = [(loss(weights + nudge) - loss(weights - nudge)) / 2e-6 for nudge in nudges]
    assert gradient(weights, states, actions, goals) == pytest.approx(numerical, abs=1e-5)


def test_adams_first_step_is_the_learning_rate():
    networks = QNetworks(1, 2, np.random.default_rng(0))
    before = networks.weights[0].copy()
    networks.remember(np.ones(2), [True], [5.0], np.ones(2))
    networks.learn()
    assert (networks.weights[0] - before)[-2:] == pytest.approx([0, 0.01], abs=1e-6)


def test_each_agent_learns_its_own_discounted_values():
    rng = np.random.default_rng(0)
    networks, state, paid_for = QNetworks(2, 1, rng), np.ones(1), np.array([True, False])
    for _ in range(100):
        actions = rng.random(2) < 0.5
        networks.remember(state, actions, actions == paid_for, state)
    for _ in range(5_000):
        networks.learn()
    # The paid action is worth 1 / (1 - γ), and the other one step of waiting for that.
    assert networks.values(state) == pytest.approx(np.array([[9, 10], [10, 9]]), abs=0.3)


@pytest.mark.parametrize("kind", [Statistics, Autoencoded, Convolved])
def test_a_state_has_one_size_and_tells_subsets_apart(kind):
    rng = np.random.default_rng(0)
    describe = kind(rng.random((6, 40), np.float32), rng)
    states = np.array([describe(np.arange(6) < size) for size in (1, 3, 6)])
    assert np.isfinite(states).all()
    assert len(np.unique(states, axis=0)) == 3


def test_the_reward_is_shared_by_the_agents_that_selected():
    policy = LiuPolicy(planted.copies(200, 4, 2, n_copies=2).problem(), np.random.default_rng(0))
    policy.ask()
    information = policy.information
    whole = 0.8 + information.relevance[:2].mean() - information.redundancy(0)[1]
    rewards = policy.rewards(np.array([True, True, False, False]), 0.8)
    assert rewards == pytest.approx([whole / 2, whole / 2, 0, 0], abs=1e-6)


def test_a_trainer_drops_new_features_outside_the_top():
    previous = np.array([1, 1, 1, 0, 0, 1, 0], bool)
    wishes = np.array([1, 1, 1, 1, 1, 0, 0], bool)  # m = 3 and n = 2, so the top 3 count
    merit = np.array([9, 8, 0, 7, 6, 99, 99.0])
    assert np.flatnonzero(vetted(wishes, previous, merit)).tolist() == [0, 1, 2, 3]
