"""The record of a run, episode by episode."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from feature_env.arrays import Floats, Mask

MAX_SNAPSHOTS = 200


class Snapshot(NamedTuple):
    """One episode's first main subset and its guide, if any, with their scores."""

    episode: int
    masks: Mask
    scores: Floats


class History:
    """Every episode's scores, and the masks of evenly spaced episodes.

    Attributes:
        guided: whether some episode's masks came in pairs of main and guide.
        scores: for each episode, float [k].
        snapshots: at most `MAX_SNAPSHOTS`, so that memory does not grow with episodes × features.
        best_seen, best_score: the main subset with the highest single score.
    """

    def __init__(self, n_features: int) -> None:
        self.guided = False
        self.scores: list[Floats] = []
        self.snapshots: list[Snapshot] = []
        self.best_seen: Mask = np.zeros(n_features, bool)
        self.best_score = -np.inf
        self._sizes: list[float] = []
        self._epsilons: list[float] = []
        self._paired: list[bool] = []
        self._snapshot_every = 1

    def __len__(self) -> int:
        return len(self.scores)

    def record(
        self, masks: Mask, scores: Floats, epsilon: float = np.nan, guided: bool = False
    ) -> None:
        self.guided |= guided
        self._paired.append(guided)
        pair = 1 + guided
        if len(self) % self._snapshot_every == 0:
            self._keep(Snapshot(len(self), masks[:pair].copy(), scores[:pair].copy()))
        mains = masks[::pair]
        best = pair * scores[::pair].argmax()
        if scores[best] > self.best_score:
            self.best_seen, self.best_score = masks[best].copy(), float(scores[best])
        self._sizes.append(np.count_nonzero(mains) / len(mains))
        self._epsilons.append(epsilon)
        self.scores.append(scores.copy())

    def _keep(self, snapshot: Snapshot) -> None:
        self.snapshots.append(snapshot)
        if len(self.snapshots) > MAX_SNAPSHOTS:
            self.snapshots = self.snapshots[::2]
            self._snapshot_every *= 2

    def to_frame(self) -> pd.DataFrame:
        """One row an episode: R_m, R_g, R_t, size, epsilon and the evaluations so far.

        An episode with several main subsets shows their means. What a policy lacks is NaN.
        """
        counts = np.array([len(scores) for scores in self.scores], np.intp)
        episode = np.repeat(np.arange(len(self)), counts)
        position = np.arange(counts.sum()) - (counts.cumsum() - counts)[episode]
        is_guide = np.array(self._paired, bool)[episode] & (position % 2 == 1)
        scores = pd.Series(np.concatenate([np.empty(0), *self.scores]), index=episode)
        frame = pd.DataFrame(index=pd.RangeIndex(len(self), name="episode"))
        frame["R_m"] = scores[~is_guide].groupby(level=0).mean()
        frame["R_g"] = scores[is_guide].groupby(level=0).mean()
        frame["R_t"] = frame["R_m"] - frame["R_g"]
        return frame.assign(size=self._sizes, epsilon=self._epsilons, evaluations=counts.cumsum())
