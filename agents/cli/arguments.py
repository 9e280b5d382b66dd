"""What the sub-commands' parsers share."""

import argparse
import math
from collections.abc import Callable
from typing import Any, NoReturn

from .errors import UsageError


class Parser(argparse.ArgumentParser):
    """A parser whose complaints are one line, like every other mistake."""

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see '{self.prog} --help')")


class ShowVersion(argparse.Action):
    """Looks the version up only when asked, because that is slow."""

    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from importlib.metadata import version

        print(f"marfs {version('marfs')}")
        parser.exit()


def _number(kind: type, wanted: str, fits: Callable[[Any], bool]) -> Callable[[str], Any]:
    def parse(text: str) -> Any:
        try:
            if fits(number := kind(text)):
                return number
        except ValueError:
            pass
        raise argparse.ArgumentTypeError(f"must be {wanted}, not {text!r}")

    return parse


# Values for `type=`.
count = _number(int, "a whole number of at least 1", lambda number: number >= 1)
seed = _number(int, "a whole number from 0 to 4294967295", lambda number: 0 <= number < 2**32)
jobs = _number(int, "a number of cores, or -1 for all", lambda number: number != 0)
seconds = _number(float, "a number of seconds above 0", lambda number: 0 < number < math.inf)
