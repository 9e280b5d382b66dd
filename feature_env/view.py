"""What the PettingZoo and Gymnasium views of a game have in common."""

from typing import Any

import numpy as np
from gymnasium import spaces

from .arrays import Array, Mask
from .game import Game
from .render import FRAMES_PER_SECOND, RENDER_MODES, Scene, Viewer


class View:
    """Cuts a game into episodes of `max_cycles` steps, and shows its last step.

    Attributes:
        game: the `Game` behind the view. Each step of the view is one episode of the game.
        scene: the subsets last played, and their scores. It outlives an unseeded reset.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "name": "feature_selection_v0",
        "render_modes": list(RENDER_MODES),
        "render_fps": FRAMES_PER_SECOND,
    }
    subsets_per_step = 2

    def __init__(self, game: Game, max_cycles: int, render_mode: str | None) -> None:
        if not isinstance(max_cycles, int | np.integer) or max_cycles < 1:
            raise ValueError(f"max_cycles must be a whole number above 0, not {max_cycles!r}.")
        self.game, self.max_cycles, self.render_mode = game, int(max_cycles), render_mode
        self.metadata = dict(self.metadata)  # vector environments write into it
        self.n_features = game.problem.n_features
        self.state_space = spaces.Box(0, 1, (self.n_features,), np.float32)
        self._viewer = Viewer(game.problem.feature_names, render_mode)
        self._everything = np.ones((self.subsets_per_step, self.n_features), bool)
        self.scene = self._opening = Scene(self._everything, [0.0] * self.subsets_per_step, 0)
        self._masks = self._everything
        self._cycle = 0
        self._is_running = False

    def state(self) -> Array:
        """The paper's state: the main subset, float32 [N]. An episode starts with all selected."""
        state: Array = self._masks[0].astype(np.float32)
        return state

    def render(self) -> Any:
        """Text for "ansi", uint8 [height, width, 3] for "rgb_array", and None for "human"."""
        return self._viewer.show(self.scene)

    def close(self) -> None:
        self._viewer.close()

    def _begin_episode(self, seed: int | None) -> None:
        if seed is not None:
            if not isinstance(seed, int | np.integer) or seed < 0:
                raise ValueError(f"seed must be a whole number of at least 0, not {seed!r}.")
            self.game.restart(int(seed))
            self.scene = self._opening
        self._masks, self._cycle, self._is_running = self._everything, 0, True

    def _require_episode(self) -> None:
        if not self._is_running:
            reason = "The episode has ended" if self._cycle else "No episode has begun"
            raise RuntimeError(f"{reason}: call reset() before step().")

    def _play(self, masks: Mask) -> None:
        """Score one step's subsets. If the game raises, the view is left as it was."""
        played = self.game.legal(masks)
        self.scene = Scene(played, self.game.evaluate(played).tolist(), self.game.episode)
        self._masks = played
        self._cycle += 1
        self._is_running = self._cycle < self.max_cycles
        if self.render_mode == "human":
            self.render()

    @property
    def _progress(self) -> float:
        """The share of the episode that is over."""
        return min(1.0, self._cycle / self.max_cycles)
