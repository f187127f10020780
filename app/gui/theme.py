"""Colours and icons that follow the system's light or dark scheme."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QImage, QPainter, QPixmap, QPolygonF
from PySide6.QtWidgets import QApplication, QWidget

from hopscape.app.render.colours import cell_pixels, legible, to_bytes
from hopscape.engine.arrays import Array, Floats

pg.setConfigOptions(imageAxisOrder="row-major")

# Polygons on a 10 × 10 square.
_GLYPHS: dict[str, list[list[tuple[float, float]]]] = {
    "run": [[(2.5, 1.5), (8.5, 5), (2.5, 8.5)]],
    "pause": [[(x, 2), (x + 2, 2), (x + 2, 8), (x, 8)] for x in (2.2, 5.8)],
    "step": [[(2, 2), (6.5, 5), (2, 8)], [(6.7, 2), (8, 2), (8, 8), (6.7, 8)]],
    "reset": [[(8, 2), (3.5, 5), (8, 8)], [(2, 2), (3.3, 2), (3.3, 8), (2, 8)]],
    "record": [[(5 + 3.2 * np.cos(a), 5 + 3.2 * np.sin(a)) for a in np.arange(24) * np.pi / 12]],
}


def ink() -> QColor:
    return QApplication.palette().text().color()


def paper() -> QColor:
    return QApplication.palette().base().color()


def as_rgb(colour: QColor) -> Floats:
    return np.array([colour.redF(), colour.greenF(), colour.blueF()])


def qcolour(rgb: Floats, opacity: float = 1.0) -> QColor:
    return QColor(*to_bytes(np.r_[rgb, opacity]).tolist())


def line_colours(colours: Floats) -> Floats:
    """Return the patterns' colours as they should be for thin lines and text on the paper."""
    return legible(colours, dark_ground=paper().lightness() < 128)


def glyph(name: str) -> QIcon:
    pixmap = QPixmap(60, 60)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor("#d62b2b") if name == "record" else ink())
        for polygon in _GLYPHS[name]:
            painter.drawPolygon(QPolygonF([QPointF(6 * x, 6 * y) for x, y in polygon]))
    return QIcon(pixmap)


def pixmap_of(pixels: Array) -> QPixmap:
    """Return (rows, cols, 3) bytes as a pixmap."""
    data, (rows, cols, _) = np.ascontiguousarray(pixels), pixels.shape
    return QPixmap.fromImage(
        QImage(data.data, cols, rows, 3 * cols, QImage.Format.Format_RGB888).copy()
    )


def cell_pixmap(cell: Array, colour: Floats, side: int) -> QPixmap:
    """Return a thumbnail of a cell: its colour for +1, and a pale tint of it for −1."""
    return pixmap_of(cell_pixels(cell, colour)).scaled(
        side, side, Qt.AspectRatioMode.KeepAspectRatio
    )


def icon_of(pixmap: QPixmap) -> QIcon:
    """Return an icon that keeps its colours when its item is selected."""
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


def on_scheme(widget: QWidget, restyle: Callable[[], Any]) -> None:
    """Call `restyle` now, and whenever the palette changes."""
    widget.installEventFilter(_SchemeWatcher(widget, restyle))
    restyle()


class _SchemeWatcher(QObject):
    def __init__(self, widget: QWidget, restyle: Callable[[], Any]) -> None:
        super().__init__(widget)
        self._restyle, self._seen = restyle, (ink(), paper())

    def eventFilter(self, _: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.PaletteChange and self._seen != (ink(), paper()):
            self._seen = ink(), paper()
            self._restyle()
        return False
