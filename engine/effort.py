"""Running many independent tasks on threads, with progress and a way to stop."""

from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass
from threading import Event
from typing import Any, TypeVar

from hopscape.engine.cores import checked_workers
from hopscape.engine.errors import stop_if_set

T = TypeVar("T")
R = TypeVar("R")


@dataclass(frozen=True)
class Effort:
    """The keyword arguments that every long computation takes. None affects its result.

    Attributes
    ----------
    workers
        The number of threads; all cores by default.
    progress
        Called on the caller's thread with the work done and its total.
    cancel
        Setting it makes the computation raise `Cancelled`.
    """

    workers: int | None = None
    progress: Callable[[float, float], None] | None = None
    cancel: Event | None = None

    def report(self, done: float, total: float) -> None:
        stop_if_set(self.cancel)
        if self.progress:
            self.progress(done, total)

    def part(self, index: int, count: int) -> dict[str, Any]:
        """Return the keyword arguments for one of `count` equal stages."""

        def progress(done: float, total: float) -> None:
            self.report(index + done / max(total, 1), count)

        return {"workers": self.workers, "progress": progress, "cancel": self.cancel}

    def map(self, task: Callable[[T, Event], R], items: Iterable[T]) -> list[R]:
        """Return task(item, stop) for each item. Tasks should end soon once `stop` is set."""
        pool, stop = ThreadPoolExecutor(checked_workers(self.workers), "hopscape-task"), Event()
        try:
            futures = [pool.submit(task, item, stop) for item in items]
            while True:
                done, waiting = wait(futures, 0.05, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                self.report(len(done), len(futures))
                if not waiting:
                    return [future.result() for future in futures]
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
