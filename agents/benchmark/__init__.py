"""Compare policies fairly: the same tasks, splits, seeds and budget for all."""

from .results import Results
from .running import benchmark
from .suites import SUITES, Task

__all__ = ["SUITES", "Results", "Task", "benchmark"]
