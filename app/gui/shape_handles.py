"""Handles on the lattice that move, resize and turn the start's shapes."""

from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QObject, QPointF, Qt

from hopscape.app.gui.start_panel import StartPanel
from hopscape.app.gui.workspace import Workspace


class ShapeHandles(QObject):
    """Keeps a box for each shape in a view, while `set_active` is on."""

    def __init__(self, view: Any, workspace: Workspace, panel: StartPanel) -> None:
        super().__init__(panel)
        self._view, self._workspace, self._panel = view, workspace, panel
        self.boxes: list[Any] = []
        self._active = False
        self._gesture: object = None
        panel.selection_changed.connect(self._follow)

    def set_active(self, active: bool) -> None:
        self._active = active
        self._follow()

    def _follow(self) -> None:
        if self._gesture:
            return
        shapes = self._workspace.experiment.shapes if self._active else ()
        while len(self.boxes) > len(shapes):
            self._view.removeItem(self.boxes.pop())
        while len(self.boxes) < len(shapes):
            self.boxes.append(self._new_box(len(self.boxes)))
        for index, (box, shape) in enumerate(zip(self.boxes, shapes, strict=True)):
            half, turn = np.array(shape.semi_axes), np.radians(shape.angle)
            corner = (
                shape.centre
                - np.array([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]]) @ half
            )
            box.setState({"pos": tuple(corner), "size": tuple(2 * half), "angle": shape.angle})
            chosen = index == self._panel.selected
            box.setPen(
                pg.mkPen(
                    "w",
                    width=2 if chosen else 1,
                    style=Qt.PenStyle.SolidLine if chosen else Qt.PenStyle.DashLine,
                )
            )
            box.setZValue(10 + chosen)

    def _new_box(self, index: int) -> Any:
        box = pg.ROI(
            (0, 0), (1, 1), hoverPen=pg.mkPen("y", width=2), handlePen=pg.mkPen("w", width=2)
        )
        box.handleSize = 7
        box.addScaleHandle((1, 1), (0.5, 0.5))
        box.addRotateHandle((1, 0.5), (0.5, 0.5))
        box.setAcceptedMouseButtons(Qt.MouseButton.LeftButton)
        box.sigClicked.connect(lambda *_: self._panel.list.setCurrentRow(index))
        box.sigRegionChangeStarted.connect(partial(self._on_started, index))
        box.sigRegionChanged.connect(partial(self._on_moved, index))
        box.sigRegionChangeFinished.connect(self._on_finished)
        self._view.addItem(box, ignoreBounds=True)
        return box

    def _on_started(self, index: int, _: Any) -> None:
        self._panel.list.setCurrentRow(index)
        self._gesture = object()

    def _on_moved(self, index: int, box: Any) -> None:
        if self._gesture:
            half = box.size() / 2
            centre = box.mapToParent(QPointF(half))
            self._panel.reshape(
                index,
                self._gesture,
                centre=(round(centre.x(), 1), round(centre.y(), 1)),
                semi_axes=[max(round(abs(side), 1), 0.5) for side in half],
                angle=round((box.angle() + 180) % 360 - 180, 1),
            )

    def _on_finished(self, _: Any) -> None:
        self._gesture = None
