"""A joblib backend for Dask that sends each `Problem` to each worker once, and survives deaths.

joblib's own "dask" backend sends data again in every call, loses what it scattered when a worker
dies, and waits for ever on a task that Dask has given up. Here a problem travels as a worker
plugin: the scheduler keeps it, and hands it to each worker, those that join later included.
"""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import BrokenExecutor
from contextlib import suppress
from typing import Any, NamedTuple
from uuid import uuid4

from distributed import KilledWorker, WorkerPlugin, get_worker
from joblib import ParallelBackendBase, parallel_config

from feature_env import Problem


class Parcel(WorkerPlugin):  # type: ignore[misc]
    """A problem that stays on a worker."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem


class Ticket(NamedTuple):
    """Stands in a task for the problem in the parcel of this name."""

    name: str


class DaskBackend(ParallelBackendBase):  # type: ignore[misc]
    """Runs joblib's calls through a `distributed.Client`. `close` frees the workers' memory."""

    default_n_jobs = -1
    supports_retrieve_callback = True

    def __init__(self, client: Any) -> None:
        super().__init__(nesting_level=0)
        self.client = client
        self._tickets: weakref.WeakKeyDictionary[Problem, Ticket] = weakref.WeakKeyDictionary()
        self._sent: set[Ticket] = set()
        self._running: dict[Any, Any] = {}  # holds each future's calls, and so their problems
        self._lock = threading.Lock()  # joblib submits from two threads

    def effective_n_jobs(self, n_jobs: int | None) -> int:
        # Told of one worker, joblib would run everything in this process.
        return max(2, sum(self.client.nthreads().values()))

    def submit(self, func: Any, callback: Callable[[Any], None]) -> Any:
        with self._lock:
            calls = [
                (function, [self._ticket_for(arg) for arg in args], kwargs)
                for function, args, kwargs in func.items
            ]
        future = self.client.submit(_Batch(calls), key=f"marfs-{uuid4().hex}")
        self._running[future] = func
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, future: Any) -> Any:
        self._running.pop(future, None)
        try:
            return future.result()
        except KilledWorker as error:
            raise BrokenExecutor("A task killed each Dask worker that ran it.") from error

    def abort_everything(self, ensure_ready: bool = True) -> None:
        running, self._running = list(self._running), {}
        with suppress(OSError):
            self.client.cancel(running)

    def close(self) -> None:
        self._tickets.clear()
        self._take_back_unused()

    def _ticket_for(self, arg: Any) -> Any:
        if not isinstance(arg, Problem):
            return arg
        if arg not in self._tickets:
            self._take_back_unused()
            ticket = self._tickets[arg] = Ticket(f"marfs-problem-{uuid4().hex}")
            self._sent.add(ticket)
            try:
                self.client.register_plugin(Parcel(arg), name=ticket.name)
            except OSError:  # a worker died just then: make sure of the others
                self.client.register_plugin(Parcel(arg), name=ticket.name)
        return self._tickets[arg]

    def _take_back_unused(self) -> None:
        for ticket in self._sent - set(self._tickets.values()):
            self._sent.remove(ticket)
            with suppress(OSError, ValueError):  # the worker, or the cluster, is gone
                self.client.unregister_worker_plugin(ticket.name)


class _Batch:
    """Calls to make on a worker. As one object, Dask does not search their arguments for tasks."""

    def __init__(self, calls: list[tuple[Any, list[Any], dict[str, Any]]]) -> None:
        self.calls = calls

    def __call__(self) -> list[Any]:
        with parallel_config(backend="sequential"):  # the cluster's cores are all in use
            return [call(*map(_redeemed, args), **kwargs) for call, args, kwargs in self.calls]


def _redeemed(arg: Any) -> Any:
    return get_worker().plugins[arg.name].problem if isinstance(arg, Ticket) else arg
