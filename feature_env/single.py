"""The game as a single-agent Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from .arrays import Array
from .game import Game
from .view import View

# Gymnasium's vector environments spend one action on each reset: with episodes of one step,
# every second action would be dropped.
MAX_CYCLES = 16


class SingleView(View, gymnasium.Env[Array, Array]):
    """One agent chooses the whole subset, with no guide. `single_env` builds it from a table.

    Action: `MultiBinary(N)`.
    Observation: float32 [N + 1]: the last subset, then the share of the episode that is over.
    Reward: R_m, the subset's score. No step affects a later one, so learn with a discount of 0.
    Ending: termination after `max_cycles` steps.
    Info: the floats `R_m` and `size`, kept by an unseeded reset.
    """

    subsets_per_step = 1

    def __init__(
        self, game: Game, max_cycles: int = MAX_CYCLES, render_mode: str | None = None
    ) -> None:
        super().__init__(game, max_cycles, render_mode)
        self.action_space = spaces.MultiBinary(self.n_features)
        self.observation_space = spaces.Box(0, 1, (self.n_features + 1,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: Any = None
    ) -> tuple[Array, dict[str, Any]]:
        """Begin an episode. A seed restarts the game's draws; without one they carry on."""
        self._begin_episode(seed)
        super().reset(seed=None if seed is None else int(seed))
        return self._observation(), self._info()

    def step(self, action: Array) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Score one subset."""
        self._require_episode()
        if (shape := np.shape(action)) != (self.n_features,):
            raise ValueError(f"The action must have shape ({self.n_features},), not {shape}.")
        self._play(np.array([action]))
        return self._observation(), self.scene.scores[0], not self._is_running, False, self._info()

    def _observation(self) -> Array:
        seen = np.empty(self.n_features + 1, np.float32)
        seen[:-1], seen[-1] = self._masks[0], self._progress
        return seen

    def _info(self) -> dict[str, Any]:
        return {"R_m": self.scene.scores[0], "size": float(np.count_nonzero(self.scene.masks))}
