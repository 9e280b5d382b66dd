"""`marfs reproduce`: run the paper's experiments again."""

import argparse
import sys
from pathlib import Path

from ..cluster import connect
from ..progress import progress_bar
from ..text import visible
from .arguments import count
from .bench import add_worker_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--out",
        default="marfs-reproduction",
        metavar="DIR",
        help="save runs, tables and figures here; the same command resumes (default: %(default)s)",
    )
    add("--quick", action="store_true", help="one seed and short runs, to see that it all works")
    add(
        "--data",
        action="append",
        default=[],
        metavar="NAME",
        help="only this data set of the six; repeatable (wdbc needs no download)",
    )
    add("--method", action="append", default=[], metavar="NAME", help="only this one; repeatable")
    add("--seeds", type=count, default=10, metavar="N", help="at most so many (default: 10)")
    add_worker_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from feature_env.phrases import counted

    from ..reproduction.running import TABLES, reproduce

    with connect(args.scheduler), progress_bar("Runs") as bar:
        runs = reproduce(
            args.out,
            quick=args.quick,
            data=args.data,
            methods=args.method,
            seeds=args.seeds,
            n_jobs=args.jobs,
            watch=bar.update,
        )
    print(Path(args.out, TABLES).read_text(encoding="utf-8"))
    print(visible(f"The runs, tables and figures are in {args.out}."), file=sys.stderr)
    if failed := runs["error"].count() if "error" in runs else 0:
        print(f"{counted(failed, 'run')} failed. The same command tries again.", file=sys.stderr)
    return 1 if failed else 0
