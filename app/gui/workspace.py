"""The window's side of the live lattice: panels call its methods and follow its signals."""

import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from hopscape.app.gui.live import Lens, Live, Picture, Snapshot
from hopscape.app.render.colours import pattern_colours
from hopscape.app.render.lattice import Style
from hopscape.engine.arrays import Floats
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.schedule import Change
from hopscape.engine.lattice.shapes import RANDOM, Stroke

SCENE_SECONDS = 20  # an experiment is first shown at the speed that takes this long


class Workspace(QObject):
    """`experiment`, `conditions` and `running` change at once, ahead of the engine thread, and
    follow its snapshots again when it has caught up.
    """

    setup_changed = Signal()
    conditions_changed = Signal()
    pace_changed = Signal()
    style_changed = Signal()
    pictured = Signal()
    loaded = Signal()
    restarted = Signal()
    noted = Signal(str)
    sample_needed = Signal(object, object)  # an exact sampler, and what to call when it is done
    failed = Signal(BaseException)

    def __init__(self, experiment: Experiment, parent: QObject) -> None:
        super().__init__(parent)
        self.experiment, self.conditions = experiment, experiment.conditions(0)
        self.picture: Picture | None = None
        self.running = False
        self.until: int | str | None = None
        self._live = Live(experiment)
        self._serial, self._contours_asked = 0, False
        self._unconfirmed: dict[str, Any] = {}
        self._timer = QTimer(self, interval=14, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._on_tick)

    def announce(self) -> None:
        """Make every panel show the present state."""
        self._show(self.experiment, 0)
        self.pace_changed.emit()

    def settle(self) -> None:
        """Wait a moment for the engine to catch up, so that what is saved has every edit."""
        deadline = time.monotonic() + 30
        while not self.settled and time.monotonic() < deadline:
            time.sleep(0.002)
            self._on_tick()
        if not self.settled:
            raise InputError("The engine is still busy with the last edit; try again in a moment.")

    def start(self) -> None:
        self._live.start()
        self._timer.start()

    def close(self) -> None:
        self._timer.stop()
        self._live.close()

    @property
    def snapshot(self) -> Snapshot | None:
        return self.picture and self.picture.snapshot

    @property
    def settled(self) -> bool:
        """Whether the picture shows the result of every command so far."""
        return self.snapshot is not None and self.snapshot.serial == self._serial

    @property
    def steps(self) -> int:
        return self.snapshot.frame.steps if self.snapshot else 0

    @property
    def colours(self) -> Floats:
        return pattern_colours(len(self.experiment.patterns), self.experiment.colours)

    @property
    def style(self) -> Style:
        return replace(self._live.lens.style, colours=self.experiment.colours)

    @property
    def speed(self) -> float:
        return self._live.speed

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Show bad input as a message, and put the controls back as they were."""
        try:
            yield
        except InputError as error:
            self.failed.emit(error)
            self.setup_changed.emit()
            self.conditions_changed.emit()

    def load(
        self, experiment: Experiment, until: int | None = None, undoable: bool = False
    ) -> None:
        """Run another experiment, at a speed that suits it."""
        if self._awaits_sample(experiment, lambda: self.load(experiment, until, undoable)):
            return
        self.set_running(False)
        self._begin(experiment, None)
        if experiment.contours or self._contours_asked:
            self.set_style(contours=bool(experiment.contours))
        self._contours_asked = bool(experiment.contours)
        if not undoable:
            self._send(lambda: self._live.studio.forget())
        self.set_speed(max(experiment.steps / (3 if until else SCENE_SECONDS), 10))
        self.set_until(until)
        self.set_running(True)
        self.loaded.emit()

    def open_recording(self, path: str, experiment: Experiment) -> None:
        self.set_running(False)
        self._send(lambda: self._live.studio.open(path))
        self.set_speed(max(experiment.steps / SCENE_SECONDS, 10))
        self._show(experiment, 0)
        self.restarted.emit()
        self.loaded.emit()

    def edit(self, change: Callable[[Experiment], Experiment], gesture: Hashable = None) -> None:
        """Alter the set-up, and start again from step 0 under the present conditions."""
        with self.reporting():
            present = self.experiment.restarted(self.steps).replace(**self._unconfirmed)
            edited = change(present)
            if self._awaits_sample(edited, lambda: self._begin(edited, gesture)):
                return self._show(self.experiment, self.steps)
            self._begin(edited, gesture)
            if edited.size != present.size:
                self.noted.emit("The lattice is now {} × {}.".format(*edited.size))

    def reset(self) -> None:
        self.edit(lambda experiment: experiment)

    def amend(self, edit: Callable[[Experiment], Experiment]) -> None:
        """Alter what does not affect the spins, such as names, without starting again."""
        with self.reporting():
            amended = edit(self.experiment)
            self._send(lambda: self._live.studio.amend(edit))
            self._show(amended, self.steps)

    def set(self, gesture: Hashable = None, **values: Any) -> None:
        """Change conditions in mid-run."""
        with self.reporting():
            values = Change(step=0, **values).conditions
            self.experiment.check(values)
            self._change(values, gesture)
            self._unconfirmed |= values
            self.conditions = self.conditions._replace(**values)
            self.conditions_changed.emit()

    def paint(self, stroke: Stroke, gesture: Hashable = None) -> None:
        self._change({"stroke": stroke}, gesture)

    def scramble(self) -> None:
        """Replace every spin by noise, which starts a quench under the present conditions."""
        self.paint(Stroke(fill=RANDOM, points=((0, 0),), radius=2 * max(self.experiment.size)))

    def seek(self, step: int) -> None:
        self.set_running(False)
        live = self._live
        self._send(lambda *steps: live.studio.seek(steps[-1], live.closing), step, batch="seek")

    def step(self) -> None:
        """Pause, and go on by one sweep."""
        self.set_running(False)
        live = self._live
        self._send(lambda: live.studio.run.run(live.studio.run.experiment.sites, live.closing))

    def undo(self) -> None:
        self._send(lambda: self._live.studio.undo())

    def redo(self) -> None:
        self._send(lambda: self._live.studio.redo())

    def set_running(self, running: bool) -> None:
        if running != self.running:
            self.running = running
            self._send(lambda: setattr(self._live, "running", running))
            self.pace_changed.emit()

    def set_until(self, until: int | str | None) -> None:
        """Pause at a step number, at `live.WON`, or never."""
        self.until = until
        self._send(lambda: setattr(self._live, "until", until))
        self.pace_changed.emit()

    def set_speed(self, speed: float) -> None:
        self._live.speed = speed
        self.pace_changed.emit()

    def set_style(self, **changes: Any) -> None:
        self.set_lens(self._live.lens._replace(style=replace(self._live.lens.style, **changes)))
        self.style_changed.emit()

    def set_resolution(self, scale: int, stride: int) -> None:
        self.set_lens(self._live.lens._replace(scale=scale, stride=stride))

    def set_lens(self, lens: Lens) -> None:
        if lens != self._live.lens:
            self._live.lens = lens
            self._send(lambda: None)

    def _awaits_sample(self, experiment: Experiment, then: Callable[[], object]) -> bool:
        """An exact start may take long or fail, so it is drawn before the engine is given it."""
        if waiting := experiment.exact and not experiment.sampler().known:
            self.set_running(False)
            self.sample_needed.emit(experiment.sampler(), then)
        return waiting

    def _begin(self, experiment: Experiment, gesture: Hashable) -> None:
        self._send(
            lambda *each: self._live.studio.start(each[-1], gesture),
            experiment,
            batch=gesture and ("start", gesture),
        )
        self._unconfirmed = {}
        self._show(experiment, 0)
        self.restarted.emit()

    def _change(self, values: dict[str, Any], gesture: Hashable) -> None:
        self._send(
            lambda *each: self._live.studio.change(*each, gesture=gesture),
            values,
            batch=gesture and ("change", gesture),
        )

    def _send(self, action: Callable[..., Any], *values: Any, batch: Hashable = None) -> None:
        self._serial = self._live.send(action, *values, batch=batch)

    def _show(self, experiment: Experiment, step: int) -> None:
        self.experiment, self.conditions = experiment, experiment.conditions(step)
        self.setup_changed.emit()
        self.conditions_changed.emit()

    def _on_tick(self) -> None:
        while not self._live.errors.empty():
            self.failed.emit(self._live.errors.get())
        if not (picture := self._live.take()):
            return
        self.picture, snapshot = picture, picture.snapshot
        if self.settled:
            self._unconfirmed = {}
            before, self.experiment = self.experiment, snapshot.experiment
            moved, self.conditions = self.conditions != snapshot.conditions, snapshot.conditions
            if before is not self.experiment and not before.same_setup(self.experiment):
                self.setup_changed.emit()
                moved = True
            if moved:
                self.conditions_changed.emit()
            if self.running != snapshot.running:
                self.running = snapshot.running
                self.pace_changed.emit()
        self.pictured.emit()
