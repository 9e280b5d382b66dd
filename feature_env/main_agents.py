"""The parallel view with only the main agents in it."""

import os
from collections.abc import Mapping
from multiprocessing import current_process
from typing import Any

import numpy as np

from .arrays import Mask
from .game import Game
from .parallel import ParallelView


class MainAgentsView(ParallelView):
    """`ParallelView` without guide agents: the environment tosses their coins (equation 3).

    Args:
        only_on_disagreement: pay R_t to the agents that differ from their guide, and 0 to the rest.

    Vector wrappers copy an environment and reset each copy without a seed. So a copy that is
    reset like that before the game's first step draws guides of its own. Any other copy carries
    on exactly as its original would.
    """

    metadata = {**ParallelView.metadata, "name": "main_agents_v0"}  # noqa: RUF012
    roles = ("main",)

    def __init__(
        self,
        game: Game,
        max_cycles: int = 1,
        render_mode: str | None = None,
        only_on_disagreement: bool = False,
    ) -> None:
        super().__init__(game, max_cycles, render_mode)
        self.only_on_disagreement = only_on_disagreement
        self._process = os.getpid()
        self._copies_made = 0
        self._lineage = self._stream = ""

    def __getstate__(self) -> dict[str, Any]:
        self._copies_made += 1
        return {**vars(self), "_lineage": f"{self._lineage}/{self._copies_made}"}

    def _begin_episode(self, seed: int | None) -> None:
        super()._begin_episode(seed)
        if seed is not None:
            self._copies_made = 0
            self._lineage = self._stream = ""
        elif self.game.episode == 0:
            # Worker processes number their copies alike, so their names tell them apart.
            worker = "" if os.getpid() == self._process else current_process().name
            self._stream = worker + self._lineage

    def _subsets(self, actions: Mapping[str, Any]) -> Mask:
        rng = self.game.draws.rng(self.game.episode, f"guide{self._stream}")
        return np.concatenate([super()._subsets(actions), rng.random((1, self.n_features)) < 0.5])

    def _rewards(self) -> list[float]:
        R_m, R_g = self.scene.scores
        if not self.only_on_disagreement:
            return [R_m - R_g] * self.n_features
        return [R_m - R_g if flag else 0.0 for flag in self.scene.disagree.tolist()]
