"""The runs of a benchmark, and the tables that sum them up."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from feature_env.arrays import Floats

from . import aggregates
from .jobs import Record

MEANS = ["size", "recovery", "evaluations", "seconds", "cpu_seconds"]
MEASURES = ["score", "held_out", "normalised", *MEANS]
RUN_COLUMNS = ["policy", "task", "seed", "status", *MEASURES, "stopped", "error"]


@dataclass(frozen=True)
class Results:
    """What `benchmark` returns. The tables are DataFrames.

    Attributes:
        tasks: each task's rules, shape and metric, and the scores that are normalised to 0 and 1.
        runs: one record for each policy, task and seed. A failed run's measures are None.
        notes: sentences on what a resume did.
    """

    suite: str
    tasks: list[Record]
    runs: list[Record]
    notes: list[str] = field(default_factory=list, compare=False)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The runs as a table."""
        frame = pd.DataFrame(self.runs, columns=RUN_COLUMNS)
        return frame.astype(dict.fromkeys(MEASURES, float))

    @cached_property
    def by_task(self) -> pd.DataFrame:
        """For each task and policy: means over the seeds, stability, and the failed runs."""
        keys, runs = ["task", "policy"], self._counted
        groups = runs.groupby(keys, sort=False)
        table = groups[["score", "normalised", *MEANS]].mean()
        table["stability"] = groups["subset"].agg(lambda subsets: aggregates.stability([*subsets]))
        table["failed"] = groups["failed"].sum()
        return table.reset_index()

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """For each policy, best first: its interquartile mean, and its means over the tasks."""
        groups = self.by_task.groupby("policy", sort=False)
        table = groups[["normalised", *MEANS, "stability"]].mean()
        table = table.rename(columns={"normalised": "mean"}).assign(failed=groups["failed"].sum())
        scores = [self._grid(self._counted, policy, "normalised") for policy in table.index]
        estimates = [aggregates.with_interval(aggregates.interquartile_mean, s) for s in scores]
        table = pd.DataFrame(estimates, table.index, ["iqm", "low", "high"]).join(table)
        return table.sort_values(["iqm", "failed"], ascending=[False, True]).reset_index()

    @cached_property
    def beats(self) -> pd.DataFrame:
        """For each pair: the probability that `policy` outscores `other` on one task and split."""
        grids = {p: self._grid(self.frame, p, "score") for p in self.leaderboard["policy"]}
        rows = [
            (one, other, *aggregates.with_interval(aggregates.mean, aggregates.wins(ours, theirs)))
            for (one, ours), (other, theirs) in permutations(grids.items(), 2)
        ]
        return pd.DataFrame(rows, columns=["policy", "other", "probability", "low", "high"])

    def to_dict(self) -> dict[str, Any]:
        """Everything, ready for JSON."""
        tables = {"leaderboard": self.leaderboard, "by_task": self.by_task, "beats": self.beats}
        rows = {
            name: table.astype(object).where(table.notna(), None).to_dict("records")
            for name, table in tables.items()
        }
        return {"suite": self.suite, "tasks": self.tasks, **rows, "runs": self.runs}

    @cached_property
    def _counted(self) -> pd.DataFrame:
        """The runs as they count. Failing never pays: a failed run gets the lowest score of
        any run on its task, or the score of no features if that is lower, and finds nothing."""
        runs = self.frame.assign(
            failed=self.frame["status"] == "failed", subset=[run["subset"] for run in self.runs]
        )
        for task in self.tasks:
            here = runs["task"] == task["name"]
            worst = np.nanmin([task["no_features"], *runs.loc[here, "score"]])
            recovery = 0.0 if task["planted"] else np.nan
            counted = [worst, normalised(worst, task), recovery]
            runs.loc[here & runs["failed"], ["score", "normalised", "recovery"]] = counted
        return runs

    @staticmethod
    def _grid(runs: pd.DataFrame, policy: str, measure: str) -> Floats:
        """One policy's measure as float [task, seed]."""
        own = runs[runs["policy"] == policy]
        return np.asarray(own.pivot(index="task", columns="seed", values=measure), float)


def normalised(score: float, task: Record) -> float:
    """0 is the task's score with no features, and 1 its reference score."""
    return float((score - task["no_features"]) / (task["reference"] - task["no_features"]))
