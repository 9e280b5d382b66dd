"""Run the plan's experiments as jobs, and write what they found."""

import os
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path

import pandas as pd

from feature_env.atomic import open_atomically, write_atomically
from feature_env.datasets import load_dataset

from ..benchmark.jobs import Job, run_jobs
from ..fingerprint import digest
from ..storage import write_versioned
from .data import base_name, make_problem
from .plan import QUICK_ROWS, SEEDS, Experiment, experiments
from .published import DATA
from .tables import report
from .trial import run_trial

RECORDS, TABLES = "reproduction.json", "reproduction.md"
FIGURES = {"sizes": "reproduction-figure-5.png", "R_m": "reproduction-figure-6.png"}


def reproduce(
    out: str | os.PathLike[str],
    *,
    quick: bool = False,
    data: Sequence[str] = (),
    methods: Sequence[str] = (),
    seeds: int = SEEDS,
    n_jobs: int | None = None,
    watch: Callable[[int, int], None] | None = None,
) -> pd.DataFrame:
    """Run the experiments that `out` does not hold yet, and write tables and figures there.

    Args:
        quick: one seed, short runs and at most 3,000 rows: a check that everything runs.
        data, methods: only these; by default, all.
        seeds: at most so many for each experiment. A later call with more adds the others.
        n_jobs, watch: as in `run_jobs`.

    Returns:
        One row a run: its `Experiment`, its seed, and `run_trial`'s record or an `error`.
    """
    plan = _chosen(experiments(quick), data, methods)
    plan = [experiment._replace(seeds=min(experiment.seeds, seeds)) for experiment in plan]
    jobs = make_jobs(plan, QUICK_ROWS if quick else None, Path(out, "checkpoints"))
    Path(out, "runs").mkdir(parents=True, exist_ok=True)  # fail before the first run, not after
    records = run_jobs(jobs, folder=Path(out, "runs"), n_jobs=n_jobs, watch=watch)
    runs = [job.key | record for job, record in zip(jobs, records, strict=True)]
    write_versioned(Path(out, RECORDS), "marfs reproduction", {"quick": quick, "runs": runs})
    frame = pd.DataFrame(runs)
    write_atomically(Path(out, TABLES), report(frame, quick))
    _write_figures(frame, Path(out))
    return frame


def make_jobs(plan: list[Experiment], max_rows: int | None, checkpoints: Path) -> list[Job]:
    """One job for each seed of each experiment."""
    names = dict.fromkeys(experiment.data for experiment in plan)
    datasets = {name: load_dataset(name) for name in dict.fromkeys(map(base_name, names))}
    problems = {name: make_problem(name, datasets[base_name(name)], max_rows) for name in names}
    inputs = {name: digest([problem, version("marfs")]) for name, problem in problems.items()}
    jobs = []
    for experiment in plan:
        key = experiment._asdict() | {"inputs": inputs[experiment.data]}
        del key["seeds"]  # a run does not depend on how many others there are
        for seed in range(experiment.seeds):
            args = problems[experiment.data], experiment, seed, checkpoints.resolve()
            jobs.append(Job(key | {"seed": seed}, run_trial, args))
    return jobs


def _chosen(
    plan: list[Experiment], data: Sequence[str], methods: Sequence[str]
) -> list[Experiment]:
    known_methods = list(dict.fromkeys(experiment.method for experiment in plan))
    for kind, wanted, known in (("data set", data, DATA), ("method", methods, known_methods)):
        if unknown := [name for name in wanted if name not in known]:
            choices = ", ".join(map(repr, known))
            raise ValueError(
                f"The experiments have no {kind} {unknown[0]!r}. Choose from {choices}."
            )
    plan = [experiment for experiment in plan if base_name(experiment.data) in (data or DATA)]
    plan = [experiment for experiment in plan if experiment.method in (methods or known_methods)]
    if not plan:
        raise ValueError("No experiment runs those methods on those data sets.")
    return plan


def _write_figures(runs: pd.DataFrame, out: Path) -> None:
    from .figures import plot_learning  # here, to spare each worker process the wait

    for measure, name in FIGURES.items():
        with open_atomically(out / name) as stream:
            plot_learning(runs, measure).savefig(stream, format="png", dpi=80)
