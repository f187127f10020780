"""Keeping unsaved work on disk, and offering it back after a crash."""

import secrets
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer

from hopscape.app.gui.jobs import Job
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.recording import RECORDING, save_recording

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window

_EVERY = 3000  # milliseconds
_BITS = 8 << 20  # of the timeline, as much as this is kept too


class Recovery(QObject):
    """Each window writes its own file and holds a lock beside it. A file whose lock is free was
    left by a window that died.
    """

    def __init__(self, window: "Window", folder: Path) -> None:
        super().__init__(window)
        self._window, self._folder = window, folder
        self._path = folder / f"{secrets.token_hex(6)}.rec"
        self._held = ExitStack()
        self._kept: object = None
        self._timer = QTimer(self, interval=_EVERY)
        self._timer.timeout.connect(self.keep)
        with suppress(OSError, InputError):  # with no writable home there is no recovery
            folder.mkdir(parents=True, exist_ok=True)
            self._held.enter_context(RECORDING.locked(self._path.with_suffix(".owner")))
            self._timer.start()

    def offer(self) -> None:
        """Offer back the newest work that a dead window left."""
        for path in sorted(self._folder.glob("[!.]*.rec"), key=lambda one: -one.stat().st_mtime):
            with suppress(InputError), RECORDING.locked(path.with_suffix(".owner")):
                return self._window.messages.say(
                    "Hopscape did not close properly, and there was unsaved work.",
                    {
                        "Restore it": partial(self._window.attempt, self._restore, path),
                        "Discard it": partial(path.unlink, missing_ok=True),
                    },
                )

    def keep(self) -> None:
        snapshot, jobs = self._window.workspace.snapshot, self._window.jobs
        if not snapshot or jobs.busy("recovery") or not self._window.workspace.settled:
            return
        if not self._window.files.unsaved:
            self._kept = None
            return self._path.unlink(missing_ok=True)
        experiment, frame = snapshot.experiment, snapshot.frame
        if self._kept != (id(experiment), frame.steps):
            self._kept = id(experiment), frame.steps
            moments = snapshot.timeline.moments
            some = moments[:: 1 + len(moments) * frame.grid.sites // _BITS]

            def write(_: Job) -> None:
                with suppress(InputError):
                    save_recording(experiment, [*some, Moment.of(frame)], frame.steps, self._path)

            jobs.start(Job("", write, key="recovery"))

    def close(self, discard: bool) -> None:
        self._timer.stop()
        if discard:
            with suppress(OSError):
                self._path.unlink()
        self._held.close()

    def _restore(self, path: Path) -> None:
        if self._window.files.may_discard():
            self._window.files.restore(path.replace(self._path))
