"""The benchmark's tasks, and the suites that they form."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from feature_env import Problem, planted
from feature_env.copies import without_copies
from feature_env.datasets import load_dataset
from feature_env.planted import Planted
from feature_env.splits import TEST_SHARE, Splitter

from ..policy import Budget


@dataclass(frozen=True)
class Task:
    """A table, and the rules under which every policy plays it.

    Attributes:
        name: without a `table`, a name in `planted.TASKS` or a named data set.
        table: a `Planted`, a `Dataset`, or anything else with `X`, `y` and perhaps `groups`.
        reward: the built-in reward of the game. The model behind it judges the answer.
        evaluations: the subsets that a policy may have scored, its guide's included.
        max_features, cost: as in `Problem`. A task states at least one of them.
        test_share: the share of the rows that is held out.
        max_rows: a taller table is cut to one fixed sample of about this many rows.
    """

    name: str
    table: Any = field(default=None, repr=False, compare=False)
    reward: str = "linear"
    evaluations: int = 1_000
    max_features: int | None = None
    cost: float = 0.0
    test_share: float = TEST_SHARE
    max_rows: int | None = None

    def __post_init__(self) -> None:
        if self.max_features is None and not self.cost > 0:
            raise ValueError(f"Task {self.name!r} needs max_features or a cost above 0.")
        Budget(evaluations=self.evaluations)  # checks the number
        if not 0 < self.test_share < 1:
            raise ValueError(f"test_share must lie between 0 and 1, not {self.test_share!r}.")

    def rules(self) -> dict[str, Any]:
        """Everything but the table."""
        return {name: value for name, value in vars(self).items() if name != "table"}

    def load(self) -> tuple[Problem, Planted | None]:
        """The problem on all rows, and the known answer if there is one."""
        table = self.table
        if table is None:
            generate = planted.TASKS.get(self.name)
            table = generate() if generate else load_dataset(self.name)
        groups = getattr(table, "groups", None)
        problem = Problem(
            table.X, table.y, groups=groups, max_features=self.max_features, cost=self.cost
        )
        if self.max_rows is not None and problem.n_rows > self.max_rows:
            rows, share = np.arange(problem.n_rows), self.max_rows / problem.n_rows
            problem = problem.take(Splitter(problem).sample(rows, share, np.random.default_rng(0)))
        problem, _ = without_copies(problem)  # or a held-out row's copy could be searched
        return problem, table if isinstance(table, Planted) else None


QUICK = (
    Task("needles-v1", max_features=10),
    Task("copies-v1", max_features=4),
    Task("xor-v1", reward="knn", max_features=5),
    Task("rare-classes-v1", max_features=8),
    Task("few-rows-v1", max_features=5, test_share=0.94),
    Task("regression-v1", cost=0.005),
)
PAPER = (
    Task("wdbc", evaluations=2_000, max_features=5),
    Task("covertype", reward="knn", evaluations=2_000, max_features=10, max_rows=20_000),
    Task("spambase", evaluations=2_000, max_features=10),
    Task("coil2000", evaluations=2_000, max_features=10),
    Task("musk2", evaluations=2_000, max_features=10),
    Task("colon", evaluations=2_000, max_features=10),
)
HARD = (
    Task("haystack-v1", evaluations=4_000, max_features=20),
    Task("madelon", reward="knn", evaluations=4_000, max_features=10),
)
SUITES = {"quick": QUICK, "paper": PAPER, "full": QUICK + PAPER + HARD}


def choose_tasks(
    suite: str | Sequence[Task], names: Sequence[str] = (), evaluations: int | None = None
) -> list[Task]:
    """A suite's tasks, or those of them in `names`, with `evaluations` in place of their own."""
    if isinstance(suite, str):
        if suite not in SUITES:
            raise ValueError(f"There is no suite {suite!r}. Choose {', '.join(SUITES)}.")
        suite = SUITES[suite]
    known = [task.name for task in suite]
    if not known or len(set(known)) < len(known):
        raise ValueError("A suite needs at least one task, and each task a name of its own.")
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"The suite has no task {unknown[0]!r}. It has {', '.join(known)}.")
    tasks = [task for task in suite if not names or task.name in names]
    return tasks if evaluations is None else [replace(t, evaluations=evaluations) for t in tasks]
