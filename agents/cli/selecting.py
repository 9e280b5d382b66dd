"""The work of `marfs select`: table -> problem -> estimate -> result -> files and output."""

import sys
import time
from argparse import Namespace
from contextlib import ExitStack, redirect_stdout
from dataclasses import replace

from feature_env import Problem
from feature_env.tables import write_reduced

from ..cluster import connect
from ..estimating import Estimate, estimate
from ..report import describe
from ..searching import Settings, fingerprint
from ..showing import search_progress
from ..text import visible
from ..training import Interrupted, Run
from . import summary
from .errors import INTERRUPTED
from .select_inputs import make_problem, read_settings, read_table, shaping_flags

_SEARCH_SHARE = 0.8  # of the time that is left; the rest is for judging and writing
_LEAST_SHARE = 0.1  # of the time budget, however long the reading took


def select(args: Namespace, began: float) -> int:
    """Run the command that started at `began`, by `time.monotonic`."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(sys.stderr))  # whatever a user's policy prints
        settings, table = read_settings(args), read_table(args)
        problem = make_problem(table, args)
        folder = None
        if args.out:
            from .out_folder import OutFolder

            key = fingerprint(problem, settings)
            folder = OutFolder(args.out, key, shaping_flags(args), table.path)
            settings = replace(settings, checkpoint=folder.checkpoints)
        stack.enter_context(connect(args.scheduler))
        seconds = _search_seconds(args.time_budget, time.monotonic() - began)
        if folder:
            seconds = stack.enter_context(folder.claimed(seconds))
        settings = replace(settings, budget=replace(settings.budget, seconds=seconds))
        outcome = _estimate_or_best_so_far(problem, settings)

    source = table.path.name if table.path else args.source
    labels = {"source": source, "target": table.target, "group": table.group}
    result = describe(problem, settings, outcome, notes=table.notes, **labels)
    try:
        print(summary.as_json(result) if args.json else summary.as_text(result), flush=True)
    finally:  # a full disk does not cost the printed answer, nor a closed pipe the files
        written = folder.save(result) if folder else []
        if args.reduced and result.status == "finished":
            write_reduced(table, result.selected, args.reduced)
            written.append(args.reduced)
    for path in written:
        print(f"Wrote {visible(str(path))}", file=sys.stderr)
    if result.status == "finished":
        return 0
    print("The same command resumes." if folder else "With --out, a run resumes.", file=sys.stderr)
    return INTERRUPTED


def _search_seconds(time_budget: float | None, spent: float) -> float | None:
    return time_budget and max(_SEARCH_SHARE * (time_budget - spent), _LEAST_SHARE * time_budget)


def _estimate_or_best_so_far(problem: Problem, settings: Settings) -> Estimate | Run:
    try:
        with search_progress() as shown:
            return estimate(problem, settings, watch=shown.watch, on_search=shown.on_search)
    except Interrupted as interruption:
        return interruption.run
