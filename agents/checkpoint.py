"""A search's log on disk. A fresh policy that is told the same scores ends in the same state."""

import time
import zlib
from pathlib import Path

import numpy as np

from feature_env import Game
from feature_env.arrays import Floats, Mask

from .storage import read_versioned, refusal, write_versioned

KIND = "marfs checkpoint"
SECONDS_BETWEEN_SAVES = 1.0
_SAVING_SHARE = 0.03  # of the run's time at most, however long the log or slow the disk


class Checkpoint:
    """Opens the log at `path`, or starts one.

    Args:
        is_timed: the run has a time budget, so its policy may not repeat itself. The log is
            then used as far as it matches, instead of being refused.

    Attributes:
        episodes: for each, the CRC-32 of its masks and then their scores.
        seconds: how long they took.
        reward: the name of the reward that gave the scores; None if the log does not say.
    """

    def __init__(self, path: Path, *, is_timed: bool = False) -> None:
        self.path, self._is_timed = path, is_timed
        self.episodes: list[list[float]] = []
        self.seconds = 0.0
        self.reward: str | None = None
        if path.exists():
            log = read_versioned(path, KIND, needs_checksum=True)
            self.episodes, self.seconds = log["episodes"], log["seconds"]
            self.reward = log.get("reward")
        self._played, self._has_grown = 0, False
        self._began = time.perf_counter() - self.seconds
        self._save_at = 0.0  # the first episode is saved at once, so a bad folder shows early

    @property
    def is_replaying(self) -> bool:
        return self._played < len(self.episodes)

    def play(self, game: Game, masks: Mask) -> Floats:
        """This episode's scores: from the log while it lasts, and from `game` after that."""
        code = zlib.crc32(masks.tobytes())
        if self.is_replaying and self.episodes[self._played][0] != code:
            self._part_ways()
        if self.is_replaying:
            scores = np.array(self.episodes[self._played][1:])
            game.advance(len(masks))
        else:
            scores = game.evaluate(masks)
            self._has_grown, self.reward = True, game.reward.name
            self.episodes.append([code, *scores.tolist()])
            if time.perf_counter() >= self._save_at:
                self.save()
        self._played += 1
        return scores

    def save(self) -> None:
        """Write the log, if it has grown since it was opened."""
        if not self._has_grown:
            return
        began = time.perf_counter()
        log = {"seconds": began - self._began, "reward": self.reward, "episodes": self.episodes}
        write_versioned(self.path, KIND, log)
        took = time.perf_counter() - began
        self._save_at = began + max(SECONDS_BETWEEN_SAVES, took / _SAVING_SHARE)

    def _part_ways(self) -> None:
        if not self._is_timed:
            raise refusal(
                self.path,
                f"cannot be resumed: in episode {self._played} the policy asks for other subsets "
                "than before. Either its code has changed, or it draws on chance other than `rng`",
            )
        del self.episodes[self._played :]
