"""Show how far one search, or the searches of an estimate, have come."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from .history import History
from .policy import Budget, Policy
from .progress import Bar, progress_bar

_SECONDS_BETWEEN_UPDATES = 0.1


class SearchProgress:
    """`watch` and `on_search` are what `search` and `estimate` take under those names."""

    def __init__(self, bar: Bar) -> None:
        self._bar, self._done, self._total = bar, 0, 1
        self._began, self._updated = time.monotonic(), 0.0
        self._evaluations = self._episodes = 0

    def on_search(self, done: int, total: int) -> None:
        self._done, self._total, self._began = done, total, time.monotonic()
        self._evaluations = self._episodes = 0
        self._bar.update(done, total, self._title())

    def watch(self, policy: Policy, history: History, budget: Budget) -> None:
        self._evaluations += len(history.scores[-1])
        self._episodes += 1
        if (now := time.monotonic()) - self._updated < _SECONDS_BETWEEN_UPDATES:
            return
        self._updated = now
        evaluations = budget.evaluations or (None if budget.episodes else budget.affordable)
        spent = (self._episodes, self._evaluations, now - self._began)
        limits = (budget.episodes, evaluations, budget.seconds)
        share = max(used / limit for used, limit in zip(spent, limits, strict=True) if limit)
        self._bar.update(self._done + min(share, 1), self._total, self._title())

    def finish(self) -> None:
        self._bar.update(self._total, self._total, self._title())

    def _title(self) -> str:
        if self._total == 1:
            return "Selecting features" + (f", episode {self._episodes}" if self._episodes else "")
        if self._done == 0:
            return "Selecting features on all rows"
        return f"Checking on fold {min(self._done, self._total - 1)} of {self._total - 1}"


@contextmanager
def search_progress() -> Iterator[SearchProgress]:
    """A progress bar on standard error while the block runs."""
    with progress_bar("Selecting features") as bar:
        progress = SearchProgress(bar)
        yield progress
        progress.finish()
