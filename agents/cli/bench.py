"""`marfs bench`: compare policies on a suite of tasks."""

import argparse

from .arguments import jobs


def add_worker_arguments(parser: argparse.ArgumentParser) -> None:
    """The flags that say where runs take place."""
    parser.add_argument(
        "--jobs", type=jobs, metavar="N", help="runs at a time (default: all cores)"
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
