"""Plots against the step, with a cursor at the present step."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QWidget

from hopscape.app.gui.theme import as_rgb, ink, line_colours, on_scheme, paper, qcolour
from hopscape.app.gui.widgets import Choice, column, label, row
from hopscape.app.gui.workspace import Workspace
from hopscape.app.render.words import steps_text
from hopscape.engine.arrays import Floats
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.measures import QUANTITIES, History

_EXPLANATION = (
    "Share: the part of the cells nearest to each pattern or its negative. Distance: the part of "
    "the sites that differ from it. Overlap: the mean of spin times pattern, with its sign."
)


class _StepAxis(pg.AxisItem):  # type: ignore[misc]
    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        return [steps_text(value).replace(".00·", "·").replace("0·", "·") for value in values]


class Plot(pg.PlotWidget):  # type: ignore[misc]
    """Curves over steps, each with an optional error band."""

    def __init__(self, steps: bool = True) -> None:
        super().__init__(
            axisItems={"bottom": _StepAxis("bottom")} if steps else None, enableMenu=False
        )
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self._steps = steps
        if steps:
            self.setLimits(xMin=0, minXRange=10)
        self.setMinimumHeight(90)
        self.getAxis("left").setStyle(maxTickLevel=1, maxTextLevel=1, autoReduceTextSpace=True)
        self.getAxis("bottom").setStyle(maxTickLevel=0)
        self.getPlotItem().setContentsMargins(0, 6, 8, 0)
        self.curves: list[Any] = []
        self._bands: list[Any] = []
        on_scheme(self, self._restyle)

    def draw(
        self, x: Floats, values: Floats, colours: Floats, errors: Floats | None = None
    ) -> None:
        """Show a curve for each column of `values`."""
        while len(self.curves) > values.shape[1]:
            self.removeItem(self.curves.pop())
        while len(self.curves) < values.shape[1]:
            self.curves.append(pg.PlotCurveItem(antialias=True))
            self.curves[-1].setSegmentedLineMode("on")  # far quicker for thick lines
            self.addItem(self.curves[-1])
        while self._bands:
            self.removeItem(self._bands.pop())
        if self._steps:
            self.setXRange(0, max([10, *x[-1:]]), padding=0.01)
        for k, (curve, colour) in enumerate(zip(self.curves, colours, strict=False)):
            pen = pg.mkPen(qcolour(colour), width=2 * self.devicePixelRatioF())
            curve.setData(x, values[:, k], pen=pen, connect="finite")
            if errors is not None and (known := np.isfinite(errors[:, k])).sum() > 1:
                edges = (
                    pg.PlotCurveItem(x[known], (values + sign * errors)[known, k])
                    for sign in (-1, 1)
                )
                self._bands.append(pg.FillBetweenItem(*edges, brush=qcolour(colour, 0.3)))
                self.addItem(self._bands[-1])

    def _restyle(self) -> None:
        self.setBackground(paper())
        for side in ("left", "bottom"):
            self.getAxis(side).setPen(qcolour(as_rgb(ink()), 0.5))
            self.getAxis(side).setTextPen(ink())


class Plots(QWidget):
    """Two plots of the timeline, or of a mean over seeds until the lattice's own run changes."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        titles = {
            name: f"{title[0].upper()}{title[1:]} against step"
            for name, title in QUANTITIES.items()
        }
        self.choices = [Choice(titles, _EXPLANATION) for _ in range(2)]
        self.choices[1].select("shares")
        self.plots = [Plot(), Plot()]
        self.cursors = [
            pg.InfiniteLine(pen=pg.mkPen("#888", style=Qt.PenStyle.DashLine)) for _ in range(2)
        ]
        self.mean: tuple[Experiment, History, int] | None = None
        self._note = label(squeezable=True)
        self._note.hide()
        self._drawn: object = None
        halves = []
        for choice, plot, cursor in zip(self.choices, self.plots, self.cursors, strict=True):
            plot.addItem(cursor, ignoreBounds=True)
            choice.picked.connect(self._redraw)
            halves.append((column(choice, (plot, 1)), 1))
        self.setLayout(column((row(*halves), 1), self._note))
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._on_tick)
        self._timer.start()
        workspace.loaded.connect(self._on_loaded)
        workspace.pictured.connect(self._on_pictured)
        on_scheme(self, self._redraw)

    @property
    def history(self) -> History | None:
        """What the plots show."""
        if self.mean:
            return self.mean[1]
        if not (snapshot := self._workspace.snapshot):
            return None
        return snapshot.timeline.history(len(snapshot.experiment.patterns))

    def show_mean(self, experiment: Experiment, history: History, seeds: int) -> None:
        self._workspace.set_running(False)
        self.mean = experiment, history, seeds
        self._note.setText(
            f"Mean of {seeds} seeds, with its standard error. Run to return to the live plots."
        )
        self._redraw()

    def _on_loaded(self) -> None:
        if self.choices[1].value in ("shares", "overlaps"):
            self.choices[1].select("overlaps" if self._workspace.experiment.by_sign else "shares")

    def _on_pictured(self) -> None:
        if not self._workspace.running:
            self._move_cursors()

    def _on_tick(self) -> None:
        workspace = self._workspace
        if self.mean and (workspace.running or workspace.experiment != self.mean[0]):
            self.mean = self._drawn = None
        if (
            self.isVisible()
            and workspace.snapshot
            and workspace.snapshot.timeline.entries is not self._drawn
        ):
            self._redraw()

    def _move_cursors(self) -> None:
        for cursor in self.cursors:
            cursor.setValue(self._workspace.steps)

    def _redraw(self) -> None:
        snapshot = self._workspace.snapshot
        self._drawn = snapshot and snapshot.timeline.entries
        if not (history := self.history):
            return
        self._note.setVisible(bool(self.mean))
        self._move_cursors()
        for choice, plot in zip(self.choices, self.plots, strict=True):
            values = history.values[choice.value]
            own = choice.value in ("shares", "distances", "overlaps")
            colours = line_colours(self._workspace.colours) if own else as_rgb(ink())[None]
            plot.draw(
                history.steps,
                values,
                colours,
                history.errors[choice.value] if history.errors else None,
            )
