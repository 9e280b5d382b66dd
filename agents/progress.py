"""A progress bar on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from .text import visible

if TYPE_CHECKING:
    from rich.progress import Progress

_SECONDS_BETWEEN_LINES = 30  # in a log file, where a bar cannot be redrawn


class Bar:
    """Cheap enough to update in every episode."""

    def __init__(self, progress: "Progress", description: str, total: float | None) -> None:
        self._progress = progress
        self._id = progress.add_task(visible(description), total=total)
        self._task = progress.tasks[0]
        self._logged = time.monotonic()

    def update(
        self, completed: float, total: float | None = None, description: str | None = None
    ) -> None:
        """Move the bar. What is None stays as it was."""
        title = description and visible(description)
        self._progress.update(self._id, completed=completed, total=total, description=title)
        if time.monotonic() - self._logged > _SECONDS_BETWEEN_LINES:
            self.log()

    def log(self) -> None:
        """Write the bar's state as a line, unless the bar itself is on show."""
        self._logged = time.monotonic()
        if not self._progress.console.is_interactive:
            task = self._task
            share = f" {task.percentage:.0f}%" if task.total else ""
            print(f"{task.description}{share} ({task.elapsed:.0f} s)", file=sys.stderr)


@contextmanager
def progress_bar(description: str, total: float | None = None) -> Iterator[Bar]:
    """Show a bar while the block runs. It pulses until it has a total, and leaves no trace."""
    from rich import progress as rich
    from rich.console import Console

    progress = rich.Progress(
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(),
        rich.TaskProgressColumn(),
        rich.TimeElapsedColumn(),
        console=Console(stderr=True),
        refresh_per_second=5,
        transient=True,
        redirect_stdout=False,
    )
    bar = Bar(progress, description, total)
    with progress if progress.console.is_interactive else nullcontext():
        yield bar
    bar.log()
