"""`marfs bench`: compare policies on a suite of tasks."""

import argparse
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from ..catalogue import POLICIES
from ..cluster import connect
from ..progress import progress_bar
from ..text import visible
from .arguments import count, jobs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--suite",
        choices=("quick", "paper", "full"),
        default="quick",
        help="planted tasks (the default), the paper's six data sets, or both and more",
    )
    add(
        "--policy",
        action="append",
        default=[],
        metavar="NAME|FILE.py:Name",
        help=f"a policy class or a train(make_env) function in a file, or {', '.join(POLICIES)}; "
        "repeat it for each (default: six built-in ones)",
    )
    add("--every-policy", action="store_true", help="add all the built-in policies")
    add("--seeds", type=count, default=3, metavar="N", help="runs on each task (default: 3)")
    add("--task", action="append", default=[], metavar="NAME", help="only this task; repeatable")
    add("--evaluations", type=count, metavar="N", help="one budget in place of each task's own")
    add("--out", metavar="DIR", help="save runs, tables and plots here; the same command resumes")
    add("--json", action="store_true", help="print one JSON object instead of tables")
    add_worker_arguments(parser)


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags that say where runs take place."""
    add = parser.add_argument
    add("--jobs", type=jobs, metavar="N", help="runs at a time (default: one for each core)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def run(args: argparse.Namespace) -> int:
    from ..benchmark import benchmark, folder, running, tables
    from ..storage import VERSION

    policies = [*(POLICIES if args.every_policy else ()), *args.policy]
    with _prints_to_stderr(), connect(args.scheduler), progress_bar("Runs") as bar:
        results = benchmark(
            policies or running.DEFAULT_POLICIES,
            args.suite,
            seeds=args.seeds,
            tasks=args.task,
            evaluations=args.evaluations,
            out=args.out or None,
            n_jobs=args.jobs,
            watch=bar.update,
        )
    for note in results.notes:
        print(visible(note), file=sys.stderr)
    if args.json:
        print(json.dumps({"format": folder.RESULTS_FORMAT, "version": VERSION} | results.to_dict()))
    else:
        width = shutil.get_terminal_size().columns if sys.stdout.isatty() else None
        print(tables.terminal_report(results, width))
    if args.out:
        print(visible(f"The runs, tables and plots are in {args.out}."), file=sys.stderr)
    return 0


@contextmanager
def _prints_to_stderr() -> Iterator[None]:
    """Keep what policies print out of the results, also from C code and from worker processes."""
    sys.stdout.flush()
    real = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        os.close(real)
