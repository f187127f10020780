"""Run, pause, step and reset; the speed; where to stop; and the timeline."""

import math
from bisect import bisect_left

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from hopscape.app import typed
from hopscape.app.gui.live import WON
from hopscape.app.gui.theme import glyph, on_scheme
from hopscape.app.gui.widgets import Choice, Entry, Slider, column, label, row, tool
from hopscape.app.gui.workspace import Workspace
from hopscape.app.render.words import steps_text
from hopscape.engine.errors import whole
from hopscape.engine.lattice.model import MAX_STEPS
from hopscape.engine.lattice.timeline import BUDGET, MAX_ENTRIES

_SLOWEST, _FASTEST = 1, 9  # powers of ten of steps a second


class Transport(QWidget):
    def __init__(self, workspace: Workspace, commands: dict[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._commands = workspace, commands
        self.speed = Slider("Steps a second; at the right end, as fast as possible.")
        self._rate = label()
        self._rate.setFixedWidth(self.fontMetrics().horizontalAdvance("8.88·10⁸/s "))
        self.stop = Choice(
            {None: "Run on", "step": "Until step", WON: "Until won"},
            "Pause at a step number, or once one phase holds 95 % of the lattice.",
        )
        self.stop_step = Entry(explanation="The step at which to pause, such as 3e6.")
        self.stop_step.setFixedWidth(64)
        self.timeline = Slider(
            f"Drag to go back to a kept frame; run to go on from it. Up to {MAX_ENTRIES} frames "
            "are "
            f"kept, within {BUDGET >> 20} MB. A change made in the past replaces what came after."
        )
        self.clock = label()
        self.clock.setFixedWidth(self.fontMetrics().horizontalAdvance("step 8.88·10⁸⁸ "))
        self.buttons = {name: tool(commands[name]) for name in ("reset", "run", "step", "record")}
        self.setLayout(
            column(
                row(*self.buttons.values(), (self.timeline, 1), self.clock),
                row(
                    "Speed",
                    (self.speed, 1),
                    self._rate,
                    self.stop,
                    self.stop_step,
                    tool(commands["scramble"], "Quench"),
                ),
            )
        )
        self.speed.moved.connect(self._on_speed)
        self.stop.picked.connect(self._on_stop)
        self.stop_step.entered.connect(lambda: self._on_stop("step"))
        self.timeline.moved.connect(self._on_scrubbed)
        self.timeline.sliderPressed.connect(lambda: workspace.set_running(False))
        self._refresh = QTimer(self, interval=100, singleShot=True)
        self._refresh.timeout.connect(self._show_position)
        workspace.pace_changed.connect(self._on_pace_changed)
        workspace.pictured.connect(self._on_pictured)
        workspace.loaded.connect(
            lambda: self.stop_step.follow(typed.count_text(workspace.experiment.steps))
        )
        on_scheme(self, self._restyle)

    @property
    def _kept(self) -> list[int]:
        snapshot = self._workspace.snapshot
        return [entry.moment.steps for entry in snapshot.timeline.entries] if snapshot else []

    def hop(self, frames: int) -> None:
        """Go to the kept frame before (−1) or after (1) the present step."""
        kept, now = self._kept, self._workspace.steps
        index = bisect_left(kept, now) - 1 if frames < 0 else bisect_left(kept, now + 1)
        if 0 <= index < len(kept):
            self._workspace.seek(kept[index])

    def _restyle(self) -> None:
        for name in self.buttons:
            self._commands[name].setIcon(
                glyph("pause" if name == "run" and self._workspace.running else name)
            )

    def _on_speed(self, position: float) -> None:
        power = _SLOWEST + position * (_FASTEST - _SLOWEST)
        self._workspace.set_speed(math.inf if position == 1 else 10**power)

    def _on_stop(self, kind: str | None) -> None:
        with self._workspace.reporting():
            step = kind == "step" and whole(
                "The step", typed.count("The step", self.stop_step.text()), 0, MAX_STEPS
            )
            self._workspace.set_until(step if kind == "step" else kind)

    def _on_scrubbed(self, position: float) -> None:
        if kept := self._kept:
            self._workspace.seek(min(kept, key=lambda step: abs(step - position * kept[-1])))

    def _on_pace_changed(self) -> None:
        speed, until = self._workspace.speed, self._workspace.until
        self.speed.follow((math.log10(speed) - _SLOWEST) / (_FASTEST - _SLOWEST))
        self._rate.setText("full" if speed == math.inf else f"{steps_text(speed)}/s")
        self.stop.select("step" if isinstance(until, int) else until)
        self.stop_step.setVisible(isinstance(until, int))
        if isinstance(until, int):
            self.stop_step.follow(typed.count_text(until))
        self._restyle()

    def _on_pictured(self) -> None:
        if not self._workspace.running:
            self._show_position()
        elif not self._refresh.isActive():
            self._refresh.start()

    def _show_position(self) -> None:
        steps, kept = self._workspace.steps, self._kept
        self.clock.setText(f"step {steps_text(steps)}")
        self.clock.setToolTip(
            f"Step {steps}: {steps / self._workspace.experiment.sites:.1f} sweeps"
        )
        self.timeline.follow(steps / max([1, steps, *kept[-1:]]))
