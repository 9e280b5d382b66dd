"""The `marfs` command.

Each sub-command is a module with `add_arguments(parser)` and `run(args) -> int`. It imports
nothing heavy at module level, so that `--help` answers at once, and it raises for a mistake.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

from .arguments import Parser, ShowVersion
from .errors import guarded

COMMANDS = {
    "select": "Find the best columns of a table, and score them on unseen rows.",
    "bench": "Compare policies on a suite of tasks.",
    "reproduce": "Run the paper's experiments again.",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code."""
    if argv is None:
        argv = sys.argv[1:]
        gc.set_threshold(100_000)  # imports make many objects, and none of them is garbage
        atexit.register(gc.freeze)  # the last collections would take most of a second
    return guarded(lambda: _run(list(argv)))


def _run(words: list[str]) -> int:
    parser = Parser(prog="marfs", description="Feature selection by multi-agent RL.")
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name in words[:1]:
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(words)
    return int(args.run(args))
