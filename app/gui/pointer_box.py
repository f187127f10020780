"""The zoomable view that the lattice and the flat cut share."""

from collections.abc import Callable
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt


class PointerBox(pg.ViewBox):  # type: ignore[misc]
    """A view with square pixels in which the left button can act instead of panning.

    While `acting()` is true, `act(point, first)` gets each position of a left click or drag.
    """

    def __init__(
        self, acting: Callable[[], bool], act: Callable[[QPointF, bool], None], **options: Any
    ) -> None:
        super().__init__(lockAspect=True, enableMenu=False, **options)
        self._acting, self._act = acting, act

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton and self._acting():
            event.accept()
            self._act(self.mapSceneToView(event.scenePos()), True)

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.button() == Qt.MouseButton.LeftButton and self._acting():
            if event.isStart():
                self._act(self.mapSceneToView(event.buttonDownScenePos()), True)
            self._act(self.mapSceneToView(event.scenePos()), False)
        else:
            self.translateBy(self.mapToView(event.lastPos()) - self.mapToView(event.pos()))
            self.sigRangeChangedManually.emit([True, True])
