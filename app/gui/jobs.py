"""Work that runs on a thread of its own, can be cancelled, and reports back to the window."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from threading import Event, Lock, Thread
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from hopscape.app.gui.start import lasting
from hopscape.engine.errors import Cancelled, stop_if_set


@dataclass(eq=False)
class Job:
    """`work(job)` runs on the job's thread; `on_done(result)` and `on_end()` on the window's.

    A job with a title is shown in the status bar, with its `progress` and a cancel button. One that
    `writes` a file for the user is asked about before the window closes.
    """

    title: str
    work: Callable[["Job"], Any]
    on_done: Callable[[Any], object] | None = None
    on_end: Callable[[], object] | None = None
    key: str | None = None
    writes: bool = False
    cancel: Event = field(default_factory=Event)
    began: float = field(default_factory=time.monotonic)
    progress: float | None = None
    result: Any = None
    error: BaseException | None = None

    def report(self, done: float, total: float) -> None:
        """Note progress, from the job's thread. Raises `Cancelled` once it has been cancelled."""
        self.progress = done / max(total, 1)
        stop_if_set(self.cancel)


@cache
def _load_scipy() -> None:
    with lasting():
        import_module("scipy.interpolate")
        import_module("scipy.ndimage")


class Jobs(QObject):
    """Starts jobs and collects them. Of jobs that share a key, one runs and the newest waits.

    The first jobs wait a moment for `go_ahead`, so that the lattice is moving before they compete.
    """

    changed = Signal()
    failed = Signal(BaseException)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._threads: dict[Job, Thread] = {}
        self._waiting: dict[str, Job] = {}
        self._closed = False
        self.go_ahead, self._importing = Event(), Lock()
        self._timer = QTimer(self, interval=15)
        self._timer.timeout.connect(self._on_tick)

    @property
    def running(self) -> list[Job]:
        return list(self._threads)

    def start(self, job: Job) -> None:
        if self._closed:
            return
        if job.key and self.busy(job.key):
            self._waiting[job.key] = job
            return
        job.began = time.monotonic()
        self._threads[job] = Thread(target=self._run, args=(job,), name="hopscape-job")
        self._threads[job].start()
        self._timer.start()
        self.changed.emit()

    def busy(self, key: str) -> bool:
        return any(job.key == key for job in self._threads)

    def cancel(self, key: str) -> None:
        self._waiting.pop(key, None)
        for job in self._threads:
            if job.key == key:
                job.cancel.set()

    def close(self) -> None:
        """Cancel everything, and wait for the threads."""
        self._closed = True
        self.go_ahead.set()
        self._timer.stop()
        for job in self._threads:
            job.cancel.set()
        while self._threads:
            self._threads.popitem()[1].join()

    def _run(self, job: Job) -> None:
        self.go_ahead.wait(2)
        try:
            # scipy loads its parts on first use, which two threads must not do at once.
            with self._importing:
                _load_scipy()
            job.result = job.work(job)
        except Exception as error:
            job.error = error

    def _on_tick(self) -> None:
        for job in [job for job, thread in self._threads.items() if not thread.is_alive()]:
            if not self._threads.pop(job, None):  # a callback's own event loop got there first
                continue
            if job.key in self._waiting:
                self.start(self._waiting.pop(job.key))
            if job.on_end:
                job.on_end()
            if job.error is None and job.on_done:
                job.on_done(job.result)
            elif job.error and not isinstance(job.error, Cancelled):
                self.failed.emit(job.error)
        if not self._threads:
            self._timer.stop()
        self.changed.emit()
