"""Who runs the samples: threads on this machine, or a Dask cluster."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from hopscape.engine.diagram.sample import Sample, Task, run_sample
from hopscape.engine.diagram.settings import Settings
from hopscape.engine.errors import InputError

Submit = Callable[[Settings, Task], Future[Sample]]


@contextmanager
def threads(workers: int) -> Iterator[Submit]:
    """Run samples on threads, all of which have ended when the block is left."""
    pool, stop = ThreadPoolExecutor(workers, "hopscape-sample"), Event()
    try:
        yield lambda settings, task: pool.submit(run_sample, settings, task, stop)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(address: str) -> Iterator[Submit]:
    """Run samples through a Dask scheduler, which runs again any that a lost worker had."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            'A scheduler needs Dask; install the cluster extra with pip install ".[cluster]".'
        ) from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        pool = client.get_executor(pure=False)
        yield lambda settings, task: pool.submit(run_sample, settings, task)
