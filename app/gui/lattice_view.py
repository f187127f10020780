"""The live lattice: zoom and pan, the brush, and what lies under the pointer."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QAction, QPainterPath
from PySide6.QtWidgets import QGraphicsPathItem, QWidget

from hopscape.app.gui.pointer_box import PointerBox
from hopscape.app.gui.theme import ink, on_scheme, paper
from hopscape.app.gui.widgets import Choice, Number, column, label, row, tool
from hopscape.app.gui.workspace import Workspace
from hopscape.app.render.lattice import lowest_energy, palette
from hopscape.engine.lattice.model import neighbour_offsets
from hopscape.engine.lattice.shapes import Stroke

_VIEWS = {
    "phases": "Phases",
    "spins": "Spins",
    "difference": "Difference from",
    "energy": "Local energy",
}
_KEYS = {
    "phases": "Colour: the best-matching pattern. Dark: its negative. Grey: a poor match.",
    "spins": "Dark: +1. Light: −1.",
    "difference": "Coloured: as in the pattern. Dark: reversed.",
    "energy": "Energy per site, averaged over a cell: from {:.1f} (dark) to 0 (light).",
}


class LatticeView(QWidget):
    """Site (row, col) is the unit square centred on x = col, y = row, with y downwards."""

    def __init__(self, workspace: Workspace, commands: dict[str, QAction]) -> None:
        super().__init__()
        self._workspace, self._brush = workspace, commands["brush"]
        self.box = PointerBox(self._brush.isChecked, self._paint, invertY=True)
        self.canvas = pg.GraphicsView()
        self.canvas.setCentralItem(self.box)
        self.canvas.setMinimumSize(200, 160)
        self.image = pg.ImageItem()
        self._ring = QGraphicsPathItem()
        self._ring.setPen(pg.mkPen("w", width=1.5))
        self._waiting = pg.TextItem(
            "Starting the engine…\nThe first start compiles it, which takes a few seconds.",
            anchor=(0.5, 0.5),
        )
        for item in (self.image, self._ring, self._waiting):
            self.box.addItem(item, ignoreBounds=True)
        self.view = Choice(
            _VIEWS, "What the colours show. Zoom in to see single spins in the phases."
        )
        self.reference = Choice(explanation="The pattern to compare with.")
        self.fill = Choice(explanation="What the brush paints: a pattern, its negative, or noise.")
        self.radius = Number(0.5, 2000, 1, 2, "The brush's radius, in sites.").follow(10)
        self.radius.setPrefix("r ")
        self.readout = label(squeezable=True)
        bar = row(
            self.view,
            self.reference,
            tool(commands["contours"], "Contours"),
            tool(commands["fit"], "Fit"),
            None,
            tool(self._brush, "Brush"),
            self.fill,
            self.radius,
        )
        self.setLayout(column(bar, (self.canvas, 1), self.readout))
        self._size: tuple[int, int] | None = None
        self._drawn: object = None
        self._zoomed = False
        self._last, self._gesture = (0.0, 0.0), object()
        self._site: tuple[int, int] | None = None

        self.view.picked.connect(lambda view: workspace.set_style(view=view))
        self.reference.picked.connect(lambda k: workspace.set_style(reference=k))
        self.box.sigRangeChanged.connect(self._on_zoomed)
        self.box.sigRangeChangedManually.connect(lambda: setattr(self, "_zoomed", True))
        self.box.sigResized.connect(lambda: None if self._zoomed else self.fit())
        self.canvas.scene().sigMouseMoved.connect(self._on_hover)
        self._brush.toggled.connect(self._on_style_changed)
        workspace.setup_changed.connect(self._on_setup_changed)
        workspace.style_changed.connect(self._on_style_changed)
        workspace.pictured.connect(self._on_pictured)
        on_scheme(self, self._restyle)

    def fit(self) -> None:
        rows, cols = self._workspace.experiment.size
        self._zoomed = False
        self.box.setRange(QRectF(-0.5, -0.5, cols, rows), padding=0.01)

    def leaveEvent(self, _: Any) -> None:
        self._site = None
        self._show_site()

    def _restyle(self) -> None:
        self.canvas.setBackground(paper())
        self._waiting.setColor(ink())

    def _on_setup_changed(self) -> None:
        experiment = self._workspace.experiment
        fresh = self.fill.value is None
        self.fill.offer_fills(experiment.patterns, self._workspace.colours)
        if fresh:
            self.fill.setCurrentIndex(1)
        self.reference.offer({k: name[:12] for k, name in enumerate(experiment.patterns.names)})
        if experiment.size != self._size:
            rows, cols = self._size = experiment.size
            self._waiting.setPos(cols / 2, rows / 2)
            self.fit()
        self._on_style_changed()

    def _on_style_changed(self) -> None:
        style, painting = self._workspace.style, self._brush.isChecked()
        self.view.select(style.view)
        self.reference.setVisible(style.view == "difference")
        self.canvas.viewport().setCursor(
            Qt.CursorShape.CrossCursor if painting else Qt.CursorShape.OpenHandCursor
        )
        self._on_zoomed()
        self._show_site()

    @property
    def _pixels_a_site(self) -> float:
        return float(
            self.box.width() * self.devicePixelRatioF() / max(self.box.viewRect().width(), 1e-9)
        )

    def _on_zoomed(self) -> None:
        zoom, side = max(self._pixels_a_site, 1e-3), max(self._workspace.experiment.size)
        # Contours lie between sites, so they need a few pixels a site to be drawn in.
        scale = int(max(min(zoom, 8, 2048 / side), 1)) if self._workspace.style.contours else 1
        self._workspace.set_resolution(scale, int(min(max(1 / zoom, 1), side)))
        self._colour()

    def _on_pictured(self) -> None:
        if not (picture := self._workspace.picture):
            return
        rows, cols = np.array(picture.codes.shape) * picture.lens.stride / picture.lens.scale
        self._waiting.hide()
        self.image.setImage(picture.codes, autoLevels=False, levels=None)
        self.image.setRect(QRectF(-0.5, -0.5, cols, rows))
        self._colour()
        if self._site:
            self._show_site()

    def _colour(self) -> None:
        if picture := self._workspace.picture:
            experiment = picture.snapshot.experiment
            contrast = round(
                float(np.clip((self._pixels_a_site / self.devicePixelRatioF() - 3) / 4, 0, 1)), 1
            )
            wanted = (picture.lens.style, experiment.colours, len(experiment.patterns), contrast)
            if wanted != self._drawn:
                self._drawn = wanted
                style = replace(picture.lens.style, colours=experiment.colours)
                self.image.setLookupTable(palette(style, len(experiment.patterns), contrast))

    def _paint(self, point: QPointF, first: bool) -> None:
        # A small brush snaps to sites, so that it never falls between them.
        digits = 0 if self.radius.value() < 1 else 1
        here = (
            round(float(np.clip(point.x(), -1e5, 1e5)), digits),
            round(float(np.clip(point.y(), -1e5, 1e5)), digits),
        )
        if first:
            self._gesture = object()
        if first or here != self._last:
            points = (here,) if first else (self._last, here)
            self._workspace.paint(
                Stroke(fill=self.fill.value, points=points, radius=self.radius.value()),
                self._gesture,
            )
        self._last = here

    def _on_hover(self, position: QPointF) -> None:
        point = self.box.mapSceneToView(position)
        self._site = round(point.y()), round(point.x())
        self._show_site()

    def _show_site(self) -> None:
        snapshot, path = self._workspace.snapshot, QPainterPath()
        text = _KEYS[self._workspace.style.view]
        if snapshot and self._workspace.style.view == "energy":
            text = text.format(lowest_energy(snapshot.frame.model)).replace("-", "−")
        if (
            snapshot
            and self._site
            and all(
                0 <= at < side
                for at, side in zip(self._site, snapshot.frame.grid.size, strict=True)
            )
        ):
            frame, (y, x) = snapshot.frame, self._site
            offsets = neighbour_offsets(frame.model.radius)
            around = frame.grid.spins_at(frame.spins, *(offsets + self._site).T)
            spin, field = frame.spins[y, x], frame.field_at(y, x)
            text = f"Row {y}, column {x}: spin {spin:+d}, field {field:+z.2f}; ".replace("-", "−")
            text += f"neighbours {(around > 0).sum()} up, {(around < 0).sum()} down"
            if self._brush.isChecked():
                path.addEllipse(QPointF(x, y), self.radius.value(), self.radius.value())
            else:
                for dy in range(-frame.model.radius, frame.model.radius + 1):
                    reach = offsets[offsets[:, 0] == dy, 1].max()
                    path.addRect(x - reach - 0.5, y + dy - 0.5, 2 * reach + 1, 1)
                path = path.simplified()
                path.addRect(x - 0.5, y - 0.5, 1, 1)
        self._ring.setPath(path)
        self.readout.setText(text)
