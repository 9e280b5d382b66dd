"""Run on a Dask cluster whatever marfs would run on local processes."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import Any

CONNECT_SECONDS = 10


@contextmanager
def connect(scheduler: Any) -> Iterator[None]:
    """Inside this block, every `joblib.Parallel` runs on a Dask cluster.

    Args:
        scheduler: a scheduler's address or a `distributed.Client`. None means the cluster of
            joblib's "dask" backend if that is set, and otherwise changes nothing.
    """
    if scheduler is None and (scheduler := _joblibs_client()) is None:
        yield
        return
    try:
        from distributed import Client
    except ImportError:
        advice = 'run pip install ".[cluster]" in a clone of marfs'
        raise ValueError(f"A scheduler needs Dask: {advice}.") from None
    from joblib import parallel_config

    from .dask_backend import DaskBackend

    with ExitStack() as stack:
        client = scheduler
        if not isinstance(scheduler, Client):
            client = stack.enter_context(_client(scheduler))
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise OSError(f"The scheduler at {client.scheduler.address} has no workers.") from None
        backend = stack.enter_context(closing(DaskBackend(client)))
        stack.enter_context(parallel_config(backend=backend))
        yield


def _joblibs_client() -> Any:
    from joblib.parallel import get_active_backend

    backend = get_active_backend()[0]
    if type(backend).__name__ != "DaskDistributedBackend":
        return None
    from distributed import get_worker

    try:
        get_worker()
    except ValueError:
        return backend.client
    return None  # inside a task, only joblib's backend can wait for others without a deadlock


def _client(address: str) -> Any:
    from distributed import Client

    if not address:  # Dask would start a cluster of its own
        raise ValueError("The scheduler's address is empty. It looks like tcp://HOST:8786.")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OSError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
