"""Damaging a stored pattern, and watching it come back."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from hopscape.app import render
from hopscape.app.gui.networks.player import Player
from hopscape.app.gui.networks.store_panel import StorePanel
from hopscape.app.gui.plots import Plot
from hopscape.app.gui.pointer_box import PointerBox
from hopscape.app.gui.theme import as_rgb, ink, line_colours, on_scheme, paper, qcolour
from hopscape.app.gui.widgets import (
    Choice,
    Number,
    Slider,
    button,
    column,
    form,
    label,
    rich_table,
    row,
    side_panel,
)
from hopscape.app.render.colours import pattern_colours
from hopscape.app.render.lattice import spin_pixels
from hopscape.engine.arrays import Spins
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.model import MAX_RADIUS
from hopscape.engine.lattice.shapes import Stroke
from hopscape.engine.network.machine import DYNAMICS
from hopscape.engine.network.memory import MASKS, Memory, damage, overlaps_with
from hopscape.engine.network.recall import Recall, leading, recalling

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window

_VIEWS, _SECONDS = 20, 0.8  # of each of the first sweeps


class MemoryPage(QWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._seeds = window, count(1)
        self.store, self.player = StorePanel(window), Player(window.jobs)
        self.states: list[Recall] = []
        self._origin: dict[str, Any] = {}
        self._last, self._ink = (0.0, 0.0), 1
        self.rule = Choice(
            {"projection": "Projection", "hebb": "Hebb"},
            "Hebb's rule fails on more than a few similar patterns, such as letters. The "
            "projection rule holds them.",
        )
        self.wiring = Choice(
            {"full": "Full", "local": "Local", "small-world": "Small world"},
            "Every unit to every other; near neighbours only; or those with some links rewired at "
            "random.",
        )
        self.radius = Number(1, MAX_RADIUS, explanation="How far local links reach.").follow(4)
        self.rewiring = Number(0, 1, 2, 0.05).follow(0.3)
        self._slider = Slider("The part of the links that lead to a random unit.")
        self.dynamics = Choice(
            {name: name.capitalize() for name in DYNAMICS},
            "One unit at a time; all at once; or one at a time inside four blocks.",
        )
        self.temperature = Number(0, 10, 2, 0.05, "At 0 a unit takes the sign of its field.")
        self.noise = Number(0, 100, 0, 5, "The part of the units to flip.").follow(15)
        self.noise.setSuffix(" %")
        self.half = Choice({half: f"{half} half" for half in MASKS[1:]})
        self.half.select("bottom")
        self.go = button("Recall", "Let the network settle from this state (Space).", self.toggle)
        self.verdict, self.table = label(wrap=True, squeezable=True), label()
        self.plots = [Plot(steps=False), Plot(steps=False)]
        self.box = PointerBox(lambda: True, self._paint, invertY=True)
        self.canvas, self.image = pg.GraphicsView(), pg.ImageItem()
        self._lay_out()
        self.store.picked.connect(self.start_from)
        self.store.changed.connect(lambda: self.start_from(self.state))
        self.player.shown.connect(self._show)
        self.player.changed.connect(
            lambda: self.go.setText("Stop" if self.player.playing else "Recall")
        )
        self.wiring.picked.connect(self._on_wiring)
        self._slider.moved.connect(lambda part: self.rewiring.setValue(part))
        self.rewiring.valueChanged.connect(self._slider.follow)
        self._slider.follow(self.rewiring.value())
        self._on_wiring()
        self.start_from(damage(self.store.patterns[0], 0.15))
        on_scheme(self, self._restyle)

    def start_from(self, state: Spins) -> None:
        self.player.stop()
        if state.shape != self.store.patterns.shape[1:]:
            state = self.store.patterns[0]
        self.states = []
        self._draw(state)
        self.box.autoRange(padding=0.01)
        self.verdict.setText("Damage the pattern, or draw on it, and press Recall.")
        self._plot()

    def toggle(self) -> None:
        if self.player.playing:
            return self.player.stop()
        if not self.store.names:
            return self._window.messages.say(
                "No pattern is stored; draw one and press Store, or choose Alphabet."
            )
        wired = {
            "rule": self.rule.value,
            "wiring": self.wiring.value,
            "radius": self.radius.value(),
            "rewiring": self.rewiring.value(),
        }
        options = {
            "dynamics": self.dynamics.value,
            "temperature": self.temperature.value(),
            "seed": next(self._seeds),
        }
        stored, cue = (self.store.patterns, self.store.names), self.state
        self._origin = {"stored": stored[1]} | wired | options

        def states() -> Iterator[tuple[list[Recall], float]]:
            seen: list[Recall] = []
            for now in recalling(Memory(*stored, **wired), cue, views=_VIEWS, **options):
                seen = [*(seen if len(seen) < 1000 else seen[::2]), now]
                gap = now.sweeps - seen[-2].sweeps if len(seen) > 1 else 0.2
                yield seen, 0 if now.outcome else _SECONDS * gap / (1 + now.sweeps**2 / 4)

        self._window.messages.withdraw()
        self.player.play(states)

    def export(self, movie: bool) -> None:
        if not (states := self.states):
            raise InputError("There is nothing to export yet; press Recall first.")
        export, origin = partial(self._window.files.export, stem="recall"), self._origin
        if movie:
            export(
                "Movie",
                ["mp4", "webm", "gif", "mkv"],
                lambda path, job: render.save_recall_movie(
                    states, path, progress=job.report, **origin
                ),
            )
        else:
            export(
                "Figure",
                ["png", "svg", "pdf"],
                lambda path, _: render.save_recall(states, path, **origin),
            )

    def _lay_out(self) -> None:
        self.canvas.setCentralItem(self.box)
        self.canvas.setToolTip("Drag to paint. A stroke reverses the unit on which it starts.")
        self.canvas.setAcceptDrops(False)
        self.box.addItem(self.image)
        self.plots[1].setLimits(yMin=-1.05, yMax=1.05)
        self.image.setBorder("#888")
        self._form = form(
            ("Rule", self.rule),
            ("Wiring", self.wiring),
            ("Radius", self.radius),
            ("Rewiring", row((self._slider, 1), self.rewiring)),
            ("Dynamics", self.dynamics),
            ("Temperature", self.temperature),
        )
        self.buttons = {
            "noise": button(
                "Add noise",
                "Flip some units at random.",
                lambda: self._damage(noise=self.noise.value() / 100),
            ),
            "mask": button(
                "Mask", "Replace a half by noise.", lambda: self._damage(mask=self.half.value)
            ),
            "clear": button(
                "Clear", "Start a drawing.", lambda: self.start_from(np.full_like(self.state, -1))
            ),
            "store": button(
                "Store",
                "Add what is on show to the stored patterns.",
                lambda: self.store.add(self.state),
            ),
        }
        noise, mask, clear, store = self.buttons.values()
        exports = [
            button(
                text, "Export the last recall.", partial(self._window.attempt, self.export, movie)
            )
            for text, movie in (("Figure…", False), ("Movie…", True))
        ]
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        middle = column(
            row(noise, self.noise, " ", mask, self.half, None, clear, store),
            (self.canvas, 1),
            row(self.go, (self.verdict, 1)),
        )
        right = column(
            "Energy against sweeps",
            (self.plots[0], 1),
            "Overlaps against sweeps",
            (self.plots[1], 1),
            self.table,
            row(None, *exports),
        )
        self.setLayout(
            row(side_panel(column((self.store, 1), self._form)), (middle, 3), (right, 2), margin=6)
        )

    def _restyle(self) -> None:
        self.canvas.setBackground(paper())
        self._plot()

    def _on_wiring(self) -> None:
        self.radius.setEnabled(self.wiring.value != "full")
        for control in (self.rewiring, self._slider):
            control.setEnabled(self.wiring.value == "small-world")

    def _damage(self, **how: Any) -> None:
        self.start_from(damage(self.state, seed=next(self._seeds), **how))

    def _paint(self, point: QPointF, first: bool) -> None:
        rows, cols = self.state.shape
        here = (float(np.clip(point.x() // 1, -9, 9999)), float(np.clip(point.y() // 1, -9, 9999)))
        if first:
            inside = 0 <= here[0] < cols and 0 <= here[1] < rows
            self._last, self._ink = here, -self.state[int(here[1]), int(here[0])] if inside else 1
        brush = Stroke(fill="", points=(self._last, here), radius=max(max(rows, cols) / 40, 0.5))
        covered, self._last = brush.covers(np.arange(cols), np.arange(rows)[:, None], 0), here
        self.start_from(np.where(covered, np.int8(self._ink), self.state))

    def _draw(self, state: Spins) -> None:
        self.state = state
        self.image.setImage(spin_pixels(state), autoLevels=False, levels=None)

    def _show(self, states: list[Recall]) -> None:
        self.states = states
        self._draw(states[-1].state)
        self.verdict.setText(states[-1].verdict)
        self._plot()

    def _plot(self) -> None:
        states, names = self.states, self.store.names
        overlaps = overlaps_with(self.store.patterns, self.state)
        shown = leading(states) if states else np.argsort(-np.abs(overlaps), kind="stable")[:4]
        colours = line_colours(pattern_colours(len(shown) or 1))
        sweeps = np.array([one.sweeps for one in states])
        if len(states) == 1:  # a fixed point from the start
            states, sweeps = states * 2, np.arange(2.0)
        self.plots[0].draw(
            sweeps, np.array([one.energy for one in states])[:, None], as_rgb(ink())[None]
        )
        self.plots[1].draw(
            sweeps,
            np.reshape([one.overlaps[shown] for one in states], (len(states), len(shown))),
            colours,
        )
        rows = [
            [
                names[k][:16],
                f"{overlaps[k]:z.3f}".replace("-", "−"),
                f"{self.state.size * (1 - overlaps[k]) / 2:.0f}",
            ]
            for k in shown
        ]
        order = np.argsort(-np.abs(overlaps[shown]), kind="stable")
        rich_table(
            self.table,
            [["Nearest", "Overlap", "Hamming distance"], *(rows[k] for k in order)],
            [qcolour(colours[k]) for k in order],
        )
