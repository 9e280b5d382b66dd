"""Pieces of messages."""

from collections.abc import Sequence
from typing import Any


def listed(items: Sequence[Any], most: int = 5) -> str:
    """Some names or values for a message, on one line."""
    shown = ", ".join(repr(str(item)[:60]) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")


def counted(number: int, noun: str) -> str:
    """As in "1 column" and "2,000 columns"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
