"""`marfs select`: its flags. The work is in `selecting`, which is slow to import."""

import argparse
import time
from pathlib import Path

from ..catalogue import POLICIES
from .arguments import count, jobs, seconds, seed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s SOURCE [--target COLUMN] [--out DIR] [options]"
    parser.epilog = "Example: marfs select patients.xlsx --target outcome --max-size 10 --out run"
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help="a CSV, TSV, gzip, Parquet, Excel or ARFF file, or a data set's name, such as wdbc",
    )
    for add_group in (_add_columns, _add_search, _add_output, _add_reading):
        add_group(parser)


def run(args: argparse.Namespace) -> int:
    began = time.monotonic()
    from .selecting import select

    return select(args, began)


def _add_columns(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns").add_argument

    def add_names(flag: str, action: str, help: str) -> None:
        add(flag, action=action, nargs="+", default=[], metavar="COLUMN", help=help)

    add("--target", metavar="COLUMN", help="the column to predict")
    add("--task", choices=["classification", "regression"], help="default: told from the target")
    add_names("--keep", "extend", "always choose these")
    add_names("--drop", "extend", "never choose these")
    add_names("--together", "append", "choose all of these or none; repeat for more sets")
    add(
        "--group",
        metavar="COLUMN",
        help="rows with the same value here, such as one patient's, are never split between "
        "training and scoring (default: an id that repeats; 'none' for no groups)",
    )
    add("--weights", metavar="COLUMN", help="each row's weight")


def _add_search(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("search")
    add, add_size = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add_size("--size", "--n-features", type=count, metavar="N", help="choose exactly N")
    add_size("--max-size", "--max-features", type=count, metavar="N", help="choose at most N")
    add(
        "--policy",
        default="paired",
        metavar="P",
        help=f"{', '.join(POLICIES)}, or FILE.py:Class (default: paired)",
    )
    add(
        "--reward",
        default="auto",
        metavar="R",
        help="the model that rates subsets: linear, knn, trees, mlp or auto (default: auto)",
    )
    add("--scoring", metavar="NAME", help="a scikit-learn scorer, such as roc_auc")
    add("--episodes", type=count, metavar="N", help="for each search (default: the policy's own)")
    add("--time-budget", type=seconds, metavar="SECONDS", help="for the whole command")
    add("--seed", type=seed, default=0, metavar="N", help="default: 0")
    add("--jobs", type=jobs, metavar="N", help="cores to use (default: all)")
    add("--scheduler", metavar="ADDRESS", help="search the outer folds on this Dask cluster")


def _add_output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add(
        "--out",
        type=_path,
        metavar="DIR",
        help="write report.html, result.json and checkpoints here; the same command resumes",
    )
    add(
        "--reduced",
        type=_path,
        metavar="FILE",
        help="write the chosen columns and the target to a .csv, .tsv, .parquet or .xlsx file",
    )
    add("--json", action="store_true", help="print one JSON object in place of the text")


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading, where the file leaves a doubt").add_argument
    add("--sheet", metavar="NAME", help="the sheet of a workbook")
    add("--encoding", metavar="NAME", help="such as utf-8 or cp1252")
    add("--separator", metavar="CHAR", help="what stands between the cells")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: '.' or ','")
    add("--dates", choices=["day-first", "month-first"], help="how to read 01/02/2024")


def _path(text: str) -> Path:
    if not text:  # an unset shell variable would mean the current folder
        raise argparse.ArgumentTypeError("is empty")
    return Path(text).expanduser()
