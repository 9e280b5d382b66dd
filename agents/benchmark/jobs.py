"""Run jobs in parallel, save each as it ends, and go on when one fails."""

import json
import os
import traceback
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from joblib import Parallel, delayed, effective_n_jobs

from ..cluster import connect, exit_with_parent
from ..fingerprint import digest
from ..storage import read_versioned, refusal, write_versioned

Record: TypeAlias = dict[str, Any]
WORKER_DIED = "Its worker process died: a crash, an exit, or a kill for want of memory."
_FORMAT = "marfs job"


@dataclass(frozen=True)
class Job:
    """A call, `function(*args)`, that returns a JSON object.

    Attributes:
        key: a JSON object of everything that the result depends on. It names the saved result.
        args: a `Problem` among them goes to each Dask worker once.
    """

    key: Record
    function: Callable[..., Record]
    args: tuple[Any, ...] = ()

    @property
    def file_name(self) -> str:
        return f"{digest(self.key)}.json"


def run_jobs(
    jobs: Sequence[Job],
    *,
    folder: str | os.PathLike[str] | None = None,
    n_jobs: int | None = None,
    watch: Callable[[int, int], None] | None = None,
) -> list[Record]:
    """Return each job's result, or `{"error": reason}` if it failed.

    Args:
        folder: keeps the results. A job that has succeeded there is not run again.
        n_jobs: the worker processes; by default one for each core. joblib's backend setting
            can put them on a cluster, or in this process for a debugger ("sequential").
        watch: called with the number of jobs that have ended, and their total.
    """
    records: dict[int, Record] = {}
    if folder is not None:
        saved = (_saved(Path(folder, job.file_name)) for job in jobs)
        records = {i: record for i, record in enumerate(saved) if record is not None}
    waiting = {i: job for i, job in enumerate(jobs) if i not in records}
    report = watch or (lambda done, total: None)
    report(len(records), len(jobs))
    with connect(None):
        for i, record in _outcomes(waiting, effective_n_jobs(n_jobs or -1)):
            if folder is not None:
                content = {"key": jobs[i].key, "record": record}
                write_versioned(Path(folder, jobs[i].file_name), _FORMAT, content)
            records[i] = record
            report(len(records), len(jobs))
    return [records[i] for i in range(len(jobs))]


def _outcomes(waiting: dict[int, Job], at_once: int) -> Iterator[tuple[int, Record]]:
    """Run the waiting jobs, taking each off as it ends."""
    while waiting:
        try:
            for i, record in _in_workers(dict(waiting), at_once):
                del waiting[i]
                yield i, record
        except BrokenExecutor:
            # Any job that was running may be the cause, so each gets a second chance, alone.
            for i in list(waiting)[:at_once]:
                try:
                    yield from _in_workers({i: waiting.pop(i)}, 1)
                except BrokenExecutor as error:
                    yield i, {"error": WORKER_DIED, "traceback": reason(error)}


def _in_workers(jobs: dict[int, Job], at_once: int) -> Iterator[tuple[int, Record]]:
    # With n_jobs=1 joblib would use this process, which a crashing job would take with it.
    parallel = Parallel(
        max(2, at_once),
        pre_dispatch=at_once,
        batch_size=1,
        return_as="generator_unordered",
        initializer=exit_with_parent,
    )
    yield from parallel(delayed(_attempt)(i, job.function, *job.args) for i, job in jobs.items())


def _attempt(i: int, function: Callable[..., Record], *args: Any) -> tuple[int, Record]:
    try:
        return i, json.loads(json.dumps(function(*args)))  # the same as when it is read back
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # sys.exit() too
        return i, {"error": reason(error), "traceback": traceback.format_exc()}


def reason(error: BaseException) -> str:
    """An exception in one line."""
    return " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")


def _saved(path: Path) -> Record | None:
    """The result of a job that has succeeded. A failure may have had a passing cause."""
    if not path.exists():
        return None
    record = read_versioned(path, _FORMAT).get("record")
    if not isinstance(record, dict):
        raise refusal(path, "is damaged")
    return None if "error" in record else record
