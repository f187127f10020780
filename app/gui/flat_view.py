"""The cut, shown flat. Clicking or dragging in it steers the lattice."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPolygonF, QTransform

from hopscape.app.gui.atlas import Atlas
from hopscape.app.gui.pointer_box import PointerBox
from hopscape.app.gui.theme import ink, on_scheme, paper, qcolour
from hopscape.app.render.flat import (
    NEAR_CUT,
    Label,
    corner_labels,
    flat_picture,
    side_labels,
    theory_lines,
)
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.sections import Flat

PICK_PIXELS = 5
_MARGINS = (52, 34)  # pixels left round the outline for its lettering
_MAX_PIXELS = 640  # a side of the picture; a larger view enlarges it


class FlatView(pg.GraphicsView):  # type: ignore[misc]
    """`hovered` gives the weights under the pointer, or None."""

    hovered = Signal(object)

    def __init__(self, atlas: Atlas) -> None:
        super().__init__()
        self._atlas = atlas
        self.box = PointerBox(lambda: True, self._on_pointed)
        self.setCentralItem(self.box)
        self.setMinimumSize(200, 150)
        self.setToolTip(
            "Click or drag to set the lattice's α. Scroll to zoom; drag with the right button to "
            "pan."
        )
        self.image = pg.ImageItem()
        self.box.addItem(self.image, ignoreBounds=True)
        self.flat: Flat | None = None
        self._zoomed = False
        self._gesture: object = None
        self._timer = QTimer(self, interval=0, singleShot=True)
        self._timer.timeout.connect(self._render)
        self.box.sigRangeChangedManually.connect(self._on_zoomed)
        self.box.sigResized.connect(lambda: self._timer.start())
        self.scene().sigMouseMoved.connect(self._on_hover)
        atlas.scenery_changed.connect(lambda: setattr(self, "flat", atlas.flat))
        atlas.view_changed.connect(self._timer.start)
        atlas.workspace.conditions_changed.connect(self.viewport().update)
        on_scheme(self, lambda: self.setBackground(paper()))

    def fit(self) -> None:
        self._zoomed = False
        self._timer.start()

    def pixel_of(self, points: Array) -> Floats:
        """Return where points (..., 2) of the plane are in the widget."""
        self.box.updateMatrix()
        t = self.box.childGroup.sceneTransform() * self.viewportTransform()
        return np.asarray(points * [t.m11(), t.m22()] + [t.dx(), t.dy()])

    def leaveEvent(self, event: Any) -> None:
        self.hovered.emit(None)
        super().leaveEvent(event)

    def _on_zoomed(self) -> None:
        self._zoomed = True
        self._timer.start()

    def _render(self) -> None:
        scenery, flat = self._atlas.scenery, self._atlas.flat
        self.flat = flat
        self.image.setVisible(bool(flat))
        self.scene().update()
        room = np.array([self.box.width(), self.box.height()])
        if not (scenery and flat) or room.min() < 100:
            return
        low, high = flat.outline.min(axis=0), flat.outline.max(axis=0)
        if not self._zoomed:
            half = room / 2 * ((high - low) / (room - 2 * np.array(_MARGINS)).clip(min=20)).max()
            self.box.setRange(QRectF(*((low + high) / 2 - half), *(2 * half)), padding=0)
        seen = np.array(self.box.viewRange()).T
        low, high = np.maximum(low, seen[0]), np.minimum(high, seen[1])
        if (high > low).all():
            pixels = (high - low) / (seen[1] - seen[0]) * room * self.devicePixelRatioF()
            cols, rows = np.ceil(pixels * min(_MAX_PIXELS / pixels.max(), 1)).astype(int)
            picture = flat_picture(
                scenery.volume, flat, low, high, (rows, cols), self._atlas.colours
            )
            self.image.setImage(picture, autoLevels=False, levels=None)
            self.image.setRect(QRectF(*low, *(high - low)))

    def _samples(self) -> tuple[Array, Floats]:
        """Return the indices of the samples on show, and their places in the widget."""
        source = self._atlas.scenery and self._atlas.scenery.source
        if not (self.flat and self._atlas.look.samples and isinstance(source, Diagram)):
            return np.empty(0, int), np.empty((0, 2))
        places, off = self.flat.project(source.alphas)
        near = np.flatnonzero((off < NEAR_CUT) & self.flat.inside(places))
        return near, self.pixel_of(places[near])

    def _on_pointed(self, point: QPointF, first: bool) -> None:
        if not self.flat:
            return
        place = np.array([point.x(), point.y()])
        if first:
            indices, pixels = self._samples()
            gaps = np.linalg.norm(pixels - self.pixel_of(place), axis=1)
            if len(gaps) and gaps.min() <= PICK_PIXELS:
                self._gesture = None
                return self._atlas.sample_picked.emit(int(indices[gaps.argmin()]))
            self._gesture = object()
        if self._gesture:
            self._atlas.steer(self.flat.alpha_at(place).tolist(), self._gesture)

    def _on_hover(self, position: QPointF) -> None:
        point = self.box.mapSceneToView(position)
        place = np.array([point.x(), point.y()])
        self.hovered.emit(
            self.flat.alpha_at(place) if self.flat and self.flat.inside(place) else None
        )

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        """Draw lines, markers and lettering in pixels, which is far quicker than as scene items."""
        atlas, flat, scenery = self._atlas, self.flat, self._atlas.scenery
        if not (flat and scenery):
            return
        painter.save()
        painter.setWorldTransform(QTransform())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(ink(), 1.4))
        painter.drawPolygon(_polygon(self.pixel_of(flat.outline)))
        self._letter(painter, flat, scenery.source.patterns.names)
        if atlas.look.theory and scenery.theory:
            painter.setPen(QPen(QColor("#111"), 1.4, Qt.PenStyle.DashLine))
            for line in theory_lines(scenery.theory, flat):
                painter.drawPolyline(_polygon(self.pixel_of(line)))
        painter.setPen(QPen(QColor("#111"), 1))
        for index, pixel in zip(*self._samples(), strict=True):
            assert isinstance(scenery.source, Diagram)
            painter.setBrush(qcolour(atlas.colours[scenery.source.labels[index]]))
            painter.drawEllipse(QPointF(*pixel), 3, 3)
        if atlas.look.point and scenery.point.alpha is not None:
            place, off = flat.project(scenery.point.alpha)
            if off < NEAR_CUT / 2:
                turn = np.arange(10) * np.pi / 5
                star = np.c_[np.sin(turn), -np.cos(turn)] * np.tile([8, 3.4], 5)[:, None]
                painter.setBrush(QColor("white"))
                painter.drawPolygon(_polygon(star + self.pixel_of(place)))
        if (alpha := atlas.live_alpha) is not None:
            place, off = flat.project(alpha)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setOpacity(1 if off < NEAR_CUT else 0.35 * bool(flat.inside(place)))
            for colour, width in (("#111", 4.0), ("white", 2.0)):
                painter.setPen(QPen(QColor(colour), width))
                painter.drawEllipse(QPointF(*self.pixel_of(place)), 7, 7)
        painter.restore()

    def _letter(self, painter: QPainter, flat: Flat, names: tuple[str, ...]) -> None:
        origin = self.pixel_of(np.zeros(2))
        unit = self.pixel_of(np.ones(2))[0] - origin[0]

        def write(item: Label, offset: float, font: QFont) -> None:
            painter.setFont(font)
            metrics, outward = painter.fontMetrics(), item.outward * [1, -1]
            text = metrics.elidedText(item.text, Qt.TextElideMode.ElideRight, 80)
            half = np.array([metrics.horizontalAdvance(text) + 2, metrics.height()]) / 2
            centre = origin + item.place * [unit, -unit] + outward * (offset + half * 0.9)
            if not self._zoomed:
                centre[0] = min(max(centre[0], half[0]), self.width() - half[0])
            painter.drawText(
                QRectF(*(centre - half), *(2 * half)), Qt.AlignmentFlag.AlignCenter, text
            )

        small, bold = QFont(self.font()), QFont(self.font())
        small.setPointSizeF(small.pointSizeF() * 0.82)
        bold.setBold(True)
        ticks, titles = side_labels(flat, max(32 / max(unit, 1e-9), 0.005))
        for tick in ticks:
            start = origin + tick.place * [unit, -unit]
            painter.drawLine(QPointF(*start), QPointF(*(start + 4 * tick.outward * [1, -1])))
            write(tick, 5, small)
        for title in titles:
            write(title, 16 + 14 * abs(title.outward[0]), self.font())
        for corner in corner_labels(flat, names):
            write(corner, 16, bold)


def _polygon(pixels: Floats) -> QPolygonF:
    return QPolygonF([QPointF(*pixel) for pixel in pixels])
