"""The methods that are run: the built-in policies, and other ways to read the paper."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from feature_env import Problem
from feature_env.arrays import Floats, Mask
from feature_env.draws import Draw
from feature_env.judges import judge
from feature_env.rewards.mlp import MlpReward

from ..floor import AllFeatures
from ..paper import PaperPolicy
from ..searching import Settings
from ..updates import ALPHA


class AllAgain(AllFeatures):
    """Scores all the features in every episode: how far do new starting weights alone get?"""

    def ask(self) -> Any:
        return self.everything[None]


class EvenStart(PaperPolicy):
    """Algorithm 1's "random value" for both actions, in place of section 4.2's ranges."""

    def __init__(self, problem: Problem, rng: np.random.Generator) -> None:
        super().__init__(problem, rng)
        self.main.q = rng.random(self.main.q.shape)


class RunningMean(PaperPolicy):
    """The textbook update, Q += α (R_t - Q), which multiplies Q as the paper's prose says."""

    @staticmethod
    def update(q: Floats, main: Mask, guide: Mask, R_t: float, alpha: float = ALPHA) -> None:
        agents = np.flatnonzero(main != guide)
        own = agents, main[agents].astype(int)
        q[own] += alpha * (R_t - q[own])


class TrainingAccuracy(MlpReward):
    """The network's accuracy on the rows that it was fitted on."""

    def __call__(self, masks: Mask, draw: Draw) -> Floats:
        return super().__call__(masks, draw._replace(test=draw.train))


@dataclass
class Accuracy:
    """A scikit-learn classifier's accuracy as a reward, with no sampling of rows."""

    problem: Problem
    classifier: Any
    name: str = "classifier"
    max_rows: int | None = None
    affordable: int = 100

    def __call__(self, masks: Mask, draw: Draw) -> Floats:
        rules = draw.train, draw.test, self.classifier, "accuracy", draw.seed
        return np.array([judge(self.problem, mask, *rules) for mask in masks])


def _network(scaler: Any, **changes: Any) -> Any:
    options = {"hidden_layer_sizes": (5, 2), "learning_rate_init": 0.01, "max_iter": 10} | changes
    return make_pipeline(scaler, MLPClassifier(**options))


# Each is scored on all the features. The last two are not readings, but show what the data allow.
CLASSIFIERS = {
    "as implemented, on scikit-learn": _network(StandardScaler()),
    "inputs not scaled": _network("passthrough"),
    "inputs scaled to [0, 1]": _network(MinMaxScaler()),
    "batches of 32": _network(StandardScaler(), batch_size=32),
    "plain SGD, batches of 32": _network(StandardScaler(), batch_size=32, solver="sgd", momentum=0),
    "100 epochs": _network(StandardScaler(), max_iter=100, n_iter_no_change=100),
    "layers of 100 and 50 units": _network(StandardScaler(), hidden_layer_sizes=(100, 50)),
    "a random forest": RandomForestClassifier(),
}
FRESH, ON_TRAINING_ROWS = "a new split in each episode", "accuracy on the training rows"
POLICIES = {"both Q-values start in [0, 1]": EvenStart, "Q += α (R_t − Q)": RunningMean}
SEARCHES = (FRESH, ON_TRAINING_ROWS, *POLICIES)


def settings_of(method: str, problem: Problem) -> Settings:
    """Unless its reading says otherwise, a method plays for the 5-2 network on one split."""
    if method == "paired":
        return Settings("paired")  # as users get it, with a reward of its own choice
    if method in CLASSIFIERS:
        return Settings(AllAgain, Accuracy(problem, CLASSIFIERS[method]), fresh_splits=False)
    if method == FRESH:
        return Settings("paper", "mlp", fresh_splits=True)
    if method == ON_TRAINING_ROWS:
        return Settings("paper", TrainingAccuracy(problem, 1))
    policies: dict[str, Any] = {"all": AllAgain, **POLICIES}
    return Settings(policies.get(method, method), "mlp", fresh_splits=False)
