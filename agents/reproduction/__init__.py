"""The paper's experiments, run again: tables 1 and 2, and figures 5 and 6."""

from .running import reproduce

__all__ = ["reproduce"]
