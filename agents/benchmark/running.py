"""A whole benchmark: every entrant on every task and seed."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

import feature_env
from feature_env import Problem
from feature_env.metrics import metric_name
from feature_env.planted import Planted

from ..fingerprint import digest
from . import folder
from .entrants import fingerprint, gather
from .jobs import Job, Record, run_jobs
from .results import MEASURES, Results, normalised
from .suites import Task, choose_tasks
from .trial import Referee, run_trial

DEFAULT_POLICIES = ("paired", "paper", "genetic", "mrmr", "random", "all")
_LEAST_SPAN = 0.05  # between the scores that are normalised to 0 and 1


def benchmark(
    policies: Iterable[Any] | Mapping[str, Any] = DEFAULT_POLICIES,
    suite: str | Sequence[Task] = "quick",
    *,
    seeds: int = 3,
    tasks: Sequence[str] = (),
    evaluations: int | None = None,
    out: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    watch: Callable[[int, int], None] | None = None,
) -> Results:
    """Run each policy on each task with seeds 0, 1, ..., and judge its answers on unseen rows.

    Args:
        policies: built-in names, "FILE.py:Name", policy classes, or `train(make_env)` functions.
            A dict gives them names.
        suite: "quick", "paper", "full", or your own `Task`s.
        tasks: run only the tasks of these names.
        evaluations: one budget in place of each task's own.
        out: a folder for the tables and plots, and for each run, so that the same call resumes.
        n_jobs, watch: as in `run_jobs`.
    """
    if not isinstance(seeds, Integral) or seeds < 1:
        raise ValueError(f"seeds must be a whole number of at least 1, not {seeds!r}.")
    title = suite if isinstance(suite, str) else "custom"
    chosen, entrants = choose_tasks(suite, tasks, evaluations), gather(policies)
    loaded = {task: task.load() for task in chosen}
    facts = {task: _describe(task, *loaded[task], seeds) for task in chosen}

    keys, notes = {}, []
    if out is not None:
        keys = {f"task {task.name}": digest([task.rules(), loaded[task][0]]) for task in chosen}
        keys |= {f"policy {name}": fingerprint(entrant) for name, entrant in entrants.items()}
        keys["code of marfs"] = _own_fingerprint()
        notes = folder.claim(Path(out), title, keys)

    def job(task: Task, seed: int, name: str) -> Job:
        rests_on = (f"task {task.name}", f"policy {name}", "code of marfs")
        key = {"seed": seed} | {part: keys.get(part) for part in rests_on}
        bare = replace(task, table=None)  # no planted answer travels with a policy
        return Job(key, run_trial, (loaded[task][0], bare, seed, entrants[name]))

    plan = list(product(chosen, range(seeds), entrants))
    jobs = [job(*planned) for planned in plan]
    records = run_jobs(jobs, folder=out and Path(out, folder.RUNS), n_jobs=n_jobs, watch=watch)

    runs = [
        {"policy": name, "task": task.name, "seed": seed}
        | _completed(record, facts[task], loaded[task][1])
        for (task, seed, name), record in zip(plan, records, strict=True)
    ]
    results = Results(title, list(facts.values()), runs, notes)
    if out is not None:
        folder.write(Path(out), results)
    return results


def _own_fingerprint() -> str:
    """Changes with any edit to marfs, its built-in policies and rewards included."""
    packages = Path(__file__).parents[1], Path(feature_env.__file__).parent
    return digest([path.read_bytes() for root in packages for path in sorted(root.rglob("*.py"))])


def _describe(task: Task, problem: Problem, planted: Planted | None, seeds: int) -> Record:
    """The task's rules and yardsticks, which do not depend on who takes part."""
    referees = [Referee(problem, task, seed) for seed in range(seeds)]

    def mean_score(subset: Any) -> float:
        return float(np.mean([referee.score(subset) for referee in referees]))

    no_features, reference = mean_score(np.zeros(problem.n_features, bool)), 1.0
    if planted is not None and (best := mean_score(planted.answer)) > no_features + _LEAST_SPAN:
        reference = best
    return task.rules() | {
        "n_rows": problem.n_rows,
        "n_features": problem.n_features,
        "planted": planted is not None,
        "metric": metric_name(problem),
        "no_features": no_features,
        "reference": reference,
    }


def _completed(record: Record, task: Record, planted: Planted | None) -> Record:
    """Add what the worker could not know, for it never sees the planted answer."""
    blank: Record = {**dict.fromkeys([*MEASURES, "stopped", "error"]), "subset": [], "curve": []}
    if "error" in record:
        return {"status": "failed"} | blank | record
    subset = np.isin(np.arange(task["n_features"]), record["subset"])
    measures = {
        "normalised": normalised(record["score"], task),
        "recovery": planted.recovery(subset) if planted else None,
    }
    return {"status": "ok"} | blank | record | measures
