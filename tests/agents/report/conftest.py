import numpy as np
import pandas as pd
import pytest

from feature_agents import Budget, Settings, search
from feature_agents.estimating import Estimate
from feature_agents.report import describe
from feature_env import Problem


class CountingReward:
    """The share of the first three features that a subset holds, less a little for its size."""

    name, max_rows, affordable = "counting", None, 200

    def __call__(self, masks, draw):
        return masks[:, :3].mean(axis=1) - 0.1 * masks.mean(axis=1)


@pytest.fixture(scope="session")
def make_result():
    """A real search for a made-up reward, with made-up held-out scores unless `scored` is off."""

    def make(names="abcdef", policy="paper", episodes=30, scored=True, notes=(), **scores):
        rng = np.random.default_rng(0)
        X = pd.DataFrame(rng.normal(size=(20, len(names))), columns=list(names))
        problem = Problem(X, np.arange(20) % 2)
        settings = Settings(policy, CountingReward(), budget=Budget(episodes=episodes))
        run = search(problem, settings)
        fields = {
            **{"metric": "balanced_accuracy", "model": "linear", "method": "5 outer folds"},
            **{"score": 0.9, "low": 0.85, "high": 0.94, "all_features": 0.91, "no_features": 0.5},
            **{"sizes": [1, 2, len(names)], "scores_by_size": [0.7, 0.8, 0.91]},
            **{"n_folds": 5, "frequency": run.subset * 0.8, **scores},
        }
        outcome = Estimate(run, problem.names(run.subset), **fields) if scored else run
        return describe(problem, settings, outcome, source=names[0], target=names[1], notes=notes)

    return make
