"""Which experiments are run, and with how many evaluations and seeds."""

from collections.abc import Iterator
from typing import NamedTuple

from .published import DATA
from .readings import CLASSIFIERS, SEARCHES

EPISODES, SEEDS = 10_000, 10
QUICK_ROWS = 3_000
BY_MOLECULE = "musk2/by molecule"

TABLE_2 = ("paper", "mrmr", "relieff", "genetic", "all")
DQN = ("liu", "liu-autoencoder", "liu-graph", "fan")
TEMPORAL = ("rasoul", "fard")
HELD_OUT = ("paper", "no-guide", "mrmr", "relieff", "genetic", "paired")
# For each data set that falls short: the one that readings are tried on, and further variants.
READ_AGAIN = {
    "spambase": ("spambase/logarithms",),
    "covertype/sample": ("covertype/balanced", "covertype/two classes"),
}


class Experiment(NamedTuple):
    """A method on a data set.

    Attributes:
        evaluations: at most so many; the paper's method spends two an episode. None leaves the
            budget to the policy.
        holds_out: search on 70% of the rows and judge on the rest, instead of searching on all.
    """

    data: str
    method: str
    evaluations: int | None
    seeds: int
    holds_out: bool = False


def experiments(quick: bool = False) -> list[Experiment]:
    """The whole plan, the longest runs first. A quick one has the same parts, far smaller."""
    plan = [*_covertype(), *_smaller_sets(), *_readings()]
    return [_shortened(experiment) for experiment in plan] if quick else plan


def _smaller_sets() -> Iterator[Experiment]:
    for data in (name for name in DATA if name != "covertype"):
        for method in (*TABLE_2, "no-guide", *TEMPORAL):
            yield Experiment(data, method, _evaluations(method, EPISODES), SEEDS)
        for method in HELD_OUT:
            yield Experiment(data, method, _evaluations(method, EPISODES), SEEDS, holds_out=True)
        for method in DQN:
            yield Experiment(data, method, 1_000, seeds=3)
    yield Experiment(BY_MOLECULE, "paper", 2 * EPISODES, SEEDS)
    for method in ("paper", "paired"):
        yield Experiment(BY_MOLECULE, method, _evaluations(method, EPISODES), SEEDS, holds_out=True)


def _covertype() -> Iterator[Experiment]:
    """One seed. On all its rows, only the runs of figures 5 and 6 have the full length."""
    for method in ("paper", "no-guide"):
        yield Experiment("covertype", method, _evaluations(method, EPISODES), seeds=1)
    for method in HELD_OUT:
        yield Experiment("covertype", method, _evaluations(method, EPISODES), 1, holds_out=True)
    for method in (*TABLE_2[1:], *DQN, *TEMPORAL):
        yield Experiment("covertype", method, _evaluations(method, 200), seeds=1)


def _readings() -> Iterator[Experiment]:
    for data, variants in READ_AGAIN.items():
        episodes, fits = (EPISODES, 10) if data == "spambase" else (2_000, 2)
        for variant in variants if data == "spambase" else (data, *variants):
            yield Experiment(variant, "paper", 2 * episodes, seeds=1)
        for method in SEARCHES:
            yield Experiment(data, method, 2 * episodes, seeds=1)
        for method in CLASSIFIERS:
            yield Experiment(data, method, fits, seeds=1)


def _evaluations(method: str, episodes: int) -> int | None:
    """Each search may score as many subsets as the paper's main agents do."""
    return {"paper": 2 * episodes, "all": episodes // 10, "paired": None}.get(method, episodes)


def _shortened(experiment: Experiment) -> Experiment:
    evaluations = experiment.evaluations or 5_000
    smallest = 1 if experiment.method in CLASSIFIERS else 40
    return experiment._replace(evaluations=max(smallest, evaluations // 25), seeds=1)
