"""Running a network on a job's thread, slowly enough to be watched."""

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from PySide6.QtCore import QObject, Signal

from hopscape.app.gui.jobs import Job, Jobs


class Player(QObject):
    """`shown` gives the newest state, skipping any that the window has no time for."""

    shown = Signal(object)
    changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._jobs = jobs
        self._job: Job | None = None
        self._mailbox: deque[Any] = deque(maxlen=1)
        jobs.changed.connect(self._collect)

    @property
    def playing(self) -> bool:
        return self._job is not None

    def play(
        self,
        states: Callable[[], Iterator[tuple[Any, float]]],
        on_done: Callable[[], object] | None = None,
    ) -> None:
        """Run through (state, seconds to linger on it), in place of whatever was playing."""
        self.stop()
        self._mailbox = deque(maxlen=1)
        mailbox = self._mailbox

        def work(job: Job) -> None:
            for state, seconds in states():
                mailbox.append(state)
                job.cancel.wait(seconds)
                job.report(0, 0)

        def end() -> None:
            if self._job is job:
                self._collect()
                self._job = None
                self.changed.emit()
                if on_done and not job.error:
                    on_done()

        self._job = job = Job("", work, on_end=end)
        self._jobs.start(job)
        self.changed.emit()

    def stop(self) -> None:
        if job := self._job:
            job.cancel.set()
            self._job = None
            self.changed.emit()

    def _collect(self) -> None:
        if self._job and self._mailbox:
            self.shown.emit(self._mailbox.pop())
