"""The game as a PettingZoo parallel environment."""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv

from .arrays import Array, Mask
from .game import Game
from .observations import Observer
from .view import View

Observations: TypeAlias = dict[str, Array]
Infos: TypeAlias = dict[str, dict[str, float]]
Step: TypeAlias = tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]


class ParallelView(View, ParallelEnv):  # type: ignore[misc]
    """One main and one guide agent for each feature. `parallel_env` builds it from a table.

    The game is repeated and has no dynamics: it is a combinatorial bandit.

    Agents: `main_0 … main_{N-1}` and `guide_0 … guide_{N-1}`.
    Actions: `Discrete(2)`; 1 selects the agent's feature.
    Observations: float32, named by `observations.FIELDS`. The main subset is in `state()`.
    Rewards: R_t = R_m - R_g for each main agent, and R_g for each guide.
    Ending: all agents terminate after `max_cycles` joint steps.
    Infos: the floats `R_m`, `R_g`, `R_t`, and `disagree`: 1 if the feature was in one subset only.
        An unseeded reset repeats the last step's, and a seeded one clears them to 0.
    """

    roles: tuple[str, ...] = ("main", "guide")

    def __init__(self, game: Game, max_cycles: int = 1, render_mode: str | None = None) -> None:
        super().__init__(game, max_cycles, render_mode)
        self._observer = Observer(game.problem, len(self.roles))
        features = range(self.n_features)
        self.possible_agents = [f"{role}_{feature}" for role in self.roles for feature in features]
        self.agents: list[str] = []
        self.observation_spaces = dict.fromkeys(self.possible_agents, self._observer.space)
        self.action_spaces: dict[str, Any] = dict.fromkeys(self.possible_agents, spaces.Discrete(2))

    def observation_space(self, agent: str) -> spaces.Box:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Observations, Infos]:
        """Begin an episode. A seed restarts the game's draws; without one they carry on."""
        self._begin_episode(seed)
        self.agents = self.possible_agents.copy()
        return self._observations(), self._infos()

    def step(self, actions: Mapping[str, Any]) -> Step:
        """Play every agent's action at once."""
        self._require_episode()
        self._play(self._subsets(actions))
        if not self._is_running:
            self.agents = []
        # Wrappers write into what they get, so every container is new.
        return (
            self._observations(),
            dict(zip(self.possible_agents, self._rewards(), strict=True)),
            dict.fromkeys(self.possible_agents, not self._is_running),
            dict.fromkeys(self.possible_agents, False),
            self._infos(),
        )

    def _subsets(self, actions: Mapping[str, Any]) -> Mask:
        """The actions as bool [role, N]: looked up by name, and checked as one array."""
        agents = self.possible_agents
        try:
            chosen = np.array([actions[agent] for agent in agents])
            selected = chosen.astype(bool)  # equal to the action only if that is 0 or 1
            if np.count_nonzero(selected == chosen) == chosen.size == len(actions):
                return selected.reshape(len(self.roles), self.n_features)
        except (LookupError, TypeError, ValueError):
            pass
        raise ValueError(_fault_in(actions, self.action_spaces))

    def _rewards(self) -> list[float]:
        R_m, R_g = self.scene.scores
        return [R_m - R_g] * self.n_features + [R_g] * self.n_features

    def _observations(self) -> Observations:
        seen = self._observer(self._masks, self._progress)
        return dict(zip(self.possible_agents, seen, strict=True))

    def _infos(self) -> Infos:
        R_m, R_g = self.scene.scores
        agreed = {"R_m": R_m, "R_g": R_g, "R_t": R_m - R_g, "disagree": 0.0}
        by_flag = agreed, {**agreed, "disagree": 1.0}
        flags = self.scene.disagree.tolist() * len(self.roles)
        pairs = zip(self.possible_agents, flags, strict=True)
        return {agent: by_flag[flag].copy() for agent, flag in pairs}


def _fault_in(actions: Any, agents: Mapping[str, Any]) -> str:
    """Say what is wrong with a joint action."""
    if not isinstance(actions, Mapping):
        return f"step() takes a dict from agent to action, not {type(actions).__name__}."
    if missing := [agent for agent in agents if agent not in actions]:
        return f"The action of {missing[0]} is missing: {len(missing)} of {len(agents)} gave none."
    for agent, action in actions.items():
        if agent not in agents:
            return f"There is no agent {agent!r}."
        if np.size(action) != 1 or np.ravel(action)[0] not in (0, 1):
            return f"The action of {agent} must be 0 or 1, not {action!r:.60}."
    return "The actions must all have one shape."
