"""The threads behind the live lattice. No Qt.

The engine thread takes commands from a queue and runs short batches without the GIL. It hands its
newest snapshot to the painter thread, which draws and measures it, and leaves the picture in a
one-slot mailbox for the window's timer. Snapshots that nobody has time for are skipped.
"""

import math
import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import Any, NamedTuple

from hopscape.app.render.lattice import Style, lattice_codes
from hopscape.engine.arrays import Array
from hopscape.engine.errors import Cancelled
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.lattice.schedule import Conditions
from hopscape.engine.lattice.studio import Studio
from hopscape.engine.lattice.timeline import Timeline

WON = "won"
_BATCH_SECONDS = 0.005
_SLOW_FRAME = 1 / 36  # pictures that are costly come no faster, to leave the engine its core
_KEEP_EVERY = 0.05  # seconds between kept frames, at least
_KEEP_SHARE = 0.08  # of the painter's time goes to measuring, at most


class Lens(NamedTuple):
    """How the painter draws: the arguments of `lattice_codes`."""

    style: Style = Style()
    scale: int = 1
    stride: int = 1


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The state once all commands up to number `serial` were carried out."""

    serial: int
    experiment: Experiment
    conditions: Conditions
    frame: Frame
    timeline: Timeline
    running: bool
    can_undo: bool
    can_redo: bool


class Picture(NamedTuple):
    snapshot: Snapshot
    lens: Lens
    codes: Array


class _Command(NamedTuple):
    serial: int
    action: Callable[..., Any]
    values: tuple[Any, ...]
    batch: Hashable


class Live:
    """Owns a `Studio`. Other threads use `send`, `take`, `close`, `speed`, `lens` and `errors`.

    Attributes
    ----------
    speed
        Steps a second, or infinity.
    errors
        Exceptions from either thread, for the window to report.
    """

    studio: Studio

    def __init__(self, experiment: Experiment) -> None:
        self.speed, self.lens = math.inf, Lens()
        self.errors: SimpleQueue[BaseException] = SimpleQueue()
        self.running = False
        self.until: int | str | None = None
        self.closing = Event()
        self._commands: SimpleQueue[_Command] = SimpleQueue()
        self._sent = self._done = 0
        self._offered_at = self._paint_seconds = self._next_keep = 0.0
        self._snapshots: deque[Snapshot] = deque(maxlen=1)
        self._pictures: deque[Picture] = deque(maxlen=1)
        self._offered, self._wanted = Event(), Event()
        self._threads = [
            Thread(target=self._drive, args=(experiment,), name="hopscape-engine"),
            Thread(target=self._paint, name="hopscape-painter"),
        ]

    def start(self) -> None:
        for thread in self._threads:
            thread.start()

    def send(self, action: Callable[..., Any], *values: Any, batch: Hashable = None) -> int:
        """Queue `action(*values)` for the engine thread, and return its serial number.

        Commands in a row with the same `batch` become one call of the last with all their values.
        """
        self._sent += 1
        self._commands.put(_Command(self._sent, action, values, batch))
        return self._sent

    def take(self) -> Picture | None:
        """Empty the mailbox."""
        picture = self._pictures.pop() if self._pictures else None
        if picture:
            self._wanted.set()
        return picture

    def close(self) -> None:
        """Stop both threads and wait for them."""
        self.closing.set()
        self.send(lambda: None)
        for thread in self._threads:
            if thread.is_alive():
                thread.join()

    def _drive(self, experiment: Experiment) -> None:
        self.studio = Studio(experiment)
        self._obey(0)
        # Measuring once compiles those kernels before the clock starts.
        self._guarded(self.studio.timeline.add, self.studio.run.frame())
        self._offer()
        batch, owed, last, stale = 1024.0, 0.0, time.perf_counter(), False
        while not self.closing.is_set():
            spacing = min(10 * self._paint_seconds, _SLOW_FRAME)
            due = time.perf_counter() > self._offered_at + spacing
            if stale and ((due and self._wanted.is_set()) or not self.running):
                self._offer()
                stale = False
            idle = not self.running or (owed < batch and self.speed < math.inf)
            if self._obey(None if not self.running else _BATCH_SECONDS * idle):
                self._offer()
            now, then = time.perf_counter(), last
            last = now
            owed = (
                min(owed + self.speed * min(now - then + 1e-9, 0.1), 0.1 * self.speed + 1)
                if self.running
                else 0
            )
            if steps := int(min(owed, batch)):
                self._guarded(self._advance, steps)
                rate = steps / max(time.perf_counter() - now, 1e-6)
                if steps >= int(batch) or rate * _BATCH_SECONDS < steps:
                    batch = min(max(rate * _BATCH_SECONDS, 1024), 4 * batch)
                owed, stale = (owed - steps if owed < math.inf else 0), True

    def _obey(self, patience: float | None) -> bool:
        """Carry out the waiting commands, and say whether there were any."""
        try:
            commands = [self._commands.get(timeout=patience)]
        except Empty:
            return False
        commands += [self._commands.get() for _ in range(self._commands.qsize())]
        values: list[Any] = []
        for command, following in zip(commands, [*commands[1:], None], strict=True):
            values += command.values
            if command.batch is None or not following or following.batch != command.batch:
                if not self.closing.is_set():
                    self._guarded(command.action, *values)
                values = []
        self._done = commands[-1].serial
        return True

    def _guarded(self, action: Callable[..., Any], *values: Any) -> None:
        try:
            action(*values)
        except Cancelled:
            pass
        except Exception as error:
            self.running = False
            self.errors.put(error)

    def _advance(self, steps: int) -> None:
        run = self.studio.run
        if not run.steps:
            self.studio.timeline.add(run.frame())
        if self.until == WON:
            self.running = run.run_until_won(steps) is None
        elif isinstance(self.until, int) and run.steps < self.until:
            run.run(min(steps, self.until - run.steps))
            self.running = run.steps < self.until
        else:
            run.run(steps)

    def _offer(self) -> None:
        studio, run = self.studio, self.studio.run
        self._wanted.clear()
        self._offered_at = time.perf_counter()
        self._snapshots.append(
            Snapshot(
                self._done,
                run.experiment,
                run.conditions,
                run.frame(),
                studio.timeline,
                self.running,
                studio.can_undo,
                studio.can_redo,
            )
        )
        self._offered.set()

    def _paint(self) -> None:
        snapshot, behind = None, False
        while not self.closing.is_set():
            self._offered.wait(0 if behind else 0.05)
            self._offered.clear()
            try:
                if self._snapshots:
                    self._develop(snapshot := self._snapshots.pop())
                elif snapshot:  # the frames of a recording that was opened
                    behind = snapshot.timeline.measure_next(snapshot.experiment)
            except Exception as error:
                snapshot, behind = None, False
                self.errors.put(error)

    def _develop(self, snapshot: Snapshot) -> None:
        lens, clock = self.lens, time.thread_time()
        self._pictures.append(Picture(snapshot, lens, lattice_codes(snapshot.frame, *lens)))
        began, self._paint_seconds = time.perf_counter(), time.thread_time() - clock
        if began > self._next_keep or not (snapshot.running or self._snapshots):
            snapshot.timeline.add(snapshot.frame)
            pause = (time.perf_counter() - began) / _KEEP_SHARE
            self._next_keep = began + min(max(pause, _KEEP_EVERY), 5)
