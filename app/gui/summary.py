"""A diagram's numbers, and what lies at one α in it."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from hopscape.app.gui.atlas import Atlas
from hopscape.app.gui.plots import Plot
from hopscape.app.gui.theme import cell_pixmap, line_colours, qcolour
from hopscape.app.gui.widgets import column, label, row, tip
from hopscape.app.render.words import OUTCOMES, POINT_NAMES, weights_text, with_error
from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.mean_field import MeanField

_BUTS = {
    "mosaic": "in a mosaic of phases",
    "mixture": "but a mixture wins",
    "disorder": "but only in disorder",
}
_MARKS = {"mosaic": "Pale", "mixture": "Hatched", "disorder": "Dotted"}


class Summary(QLabel):
    """Volumes and the equal-score point, with their errors and reservations."""

    def __init__(self, atlas: Atlas) -> None:
        super().__init__(wordWrap=True, alignment=Qt.AlignmentFlag.AlignTop)
        self.setTextFormat(Qt.TextFormat.RichText)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setToolTip(
            tip(
                "Volume: the part of all weights at which a pattern wins. Point: the weights at "
                "which all score the same. Errors are one standard error."
            )
        )
        self._atlas = atlas
        atlas.scenery_changed.connect(self._show)
        atlas.workspace.setup_changed.connect(self._show)

    def _show(self) -> None:
        if not (scenery := self._atlas.scenery):
            return self.clear()
        if not (report := scenery.report):
            return self.setText("Volumes and the point follow when the sweep ends.")
        count, point = len(report["names"]), report["coexistence"]
        errors = report["volume_errors"] or [0] * count
        rows = [
            f"<tr><td></td><td>Volume,&nbsp;%&nbsp;</td><td>{'Point, α' if point else ''}</td></tr>"
        ]
        for k, name in enumerate(report["names"]):
            swatch = f'<span style="color: {qcolour(self._atlas.colours[k]).name()}">■</span>'
            weight = with_error(point[k], report["coexistence_error"][k], 4) if point else ""
            shown = html.escape(name if len(name) < 9 else name[:7] + "…")
            cells = (
                f"{swatch} {shown}",
                with_error(100 * report["volumes"][k], 100 * errors[k], 1),
                weight,
            )
            rows.append(
                "<tr>"
                + "".join(
                    f"<td style='white-space: pre; padding-right: 7px'>{cell}</td>"
                    for cell in cells
                )
                + "</tr>"
            )
        note = report["coexistence_note"]
        verdict = (
            f"★ is the {POINT_NAMES[report['coexistence_kind']]}"
            if point
            else "No coexistence point"
        )
        lines = [verdict + (f"{' only' * bool(point)}: {note}." if note else ".")]
        lines += [
            f"{_MARKS[doubt]}: {OUTCOMES[doubt]}, {100 * size:.1f}\N{NO-BREAK SPACE}%."
            for doubt, size in report["not_recalled"].items()
            if size >= 0.0005
        ]
        verdict, *notes = map(html.escape, lines)
        self.setText(f"{verdict}<table>{''.join(rows)}</table><div>{'<br>'.join(notes)}</div>")


class Readout(QWidget):
    """The weights, scores and winning cell under the pointer, or else at the lattice's α."""

    def __init__(self, atlas: Atlas) -> None:
        super().__init__()
        self._atlas = atlas
        self._pointer: Floats | None = None
        self.cell, self.text = label(), label(squeezable=True)
        self.cell.setFixedSize(46, 46)
        self.cell.setToolTip(tip("The cell that really wins here, which may be no stored pattern."))
        self.setLayout(row(self.cell, (self.text, 1)))
        self.setFixedHeight(max(3 * self.fontMetrics().lineSpacing(), 46))
        atlas.scenery_changed.connect(lambda: self.point_at(None))
        atlas.workspace.conditions_changed.connect(lambda: self.point_at(self._pointer))

    def point_at(self, pointer: Floats | None) -> None:
        self._pointer, scenery = pointer, self._atlas.scenery
        alpha = self._atlas.live_alpha if pointer is None else pointer
        if scenery is None or alpha is None:
            self.cell.clear()
            return self.text.clear()
        source, digits = scenery.source, 3
        winner, outcome = int(source.phase_at(alpha)[0]), source.outcome_at(alpha)[0]
        cell, name = source.cell_at(alpha), source.patterns.names[winner]
        stored = abs(np.sum(cell * source.patterns[winner], dtype=int)) == cell.size
        self.cell.setPixmap(
            cell_pixmap(cell, self._atlas.colours[winner] if stored else np.full(3, 0.3), 45)
        )
        verdict = (
            f"{name} is recalled"
            if outcome == "recalled"
            else f"{name} scores best, {_BUTS[outcome]}"
        )
        values, warm = source.scores_at(alpha)[0], isinstance(source, MeanField)
        tied = np.array(source.patterns.names)[
            np.isclose(values, values[winner], 0, 1e-3 if warm else 1e-6)
        ]
        if len(tied) > 1 and outcome == "recalled":
            verdict = f"{', '.join(tied)} tie"
        if isinstance(source, MeanField) and (note := source.phases_at(alpha).note):
            verdict = note[0].upper() + note[1:] if name in note or "every" in note else verdict
        scores = weights_text(values, 2).replace("-", "−")
        self.text.setText(
            f"{'Diagram at the lattice’s' if pointer is None else 'Diagram at'} α = "
            f"{weights_text(alpha, digits)}\n"
            f"{source.score_name.capitalize()}: {scores}\n{verdict}"
        )


class TrendPlots(QWidget):
    """The point's path and the volumes along a series."""

    def __init__(self, atlas: Atlas) -> None:
        super().__init__()
        self._atlas, self.plots = atlas, [Plot(steps=False), Plot(steps=False)]
        self._titles = [label(squeezable=True), label(squeezable=True)]
        self._extras: list[tuple[Any, Any]] = []
        self.setLayout(
            row(*((column(*pair), 1) for pair in zip(self._titles, self.plots, strict=True)))
        )
        self.setFixedHeight(135)
        self.setToolTip(
            tip(
                "Bands are one standard error. A hollow mark means that some phase does not "
                "survive there."
            )
        )
        self.hide()
        atlas.scenery_changed.connect(self._show)

    def _show(self) -> None:
        trends = self._atlas.scenery and self._atlas.scenery.trends
        if not trends:
            return
        while self._extras:
            plot, item = self._extras.pop()
            plot.removeItem(item)
        colours, x = line_colours(self._atlas.colours), trends.positions
        tables = (
            ("Point α", trends.points, trends.point_errors),
            ("Volume, %,", 100 * trends.volumes, 100 * trends.volume_errors),
        )
        for plot, title, (what, values, errors) in zip(
            self.plots, self._titles, tables, strict=True
        ):
            title.setText(f"{what} against {'β' if 'β' in trends.axis else 'size'}")
            plot.getAxis("bottom").setTicks([list(zip(x, trends.ticks, strict=True))])
            plot.setXRange(x[0], x[-1], padding=0.12)
            plot.draw(x, values, colours, errors)
            marks = pg.ScatterPlotItem(size=6)
            for (i, k), value in np.ndenumerate(values):
                if np.isfinite(value):
                    solid = trends.coexists[i] or plot is self.plots[1]
                    marks.addPoints(
                        [x[i]],
                        [value],
                        pen=qcolour(colours[k]),
                        brush=qcolour(colours[k], float(solid)),
                    )
            cursor = pg.InfiniteLine(
                float(np.interp(self._atlas.position, np.arange(len(x)), x)), pen="#888"
            )
            for item in (marks, cursor):
                plot.addItem(item)
                self._extras.append((plot, item))
