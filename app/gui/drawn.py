"""A print figure on screen, drawn in the background at the widget's size and in its colours."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QLabel, QSizePolicy

from hopscape.app.gui.jobs import Job, Jobs
from hopscape.app.gui.theme import as_rgb, ink, on_scheme, paper, pixmap_of
from hopscape.engine.arrays import Array


class Drawn(QLabel):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(wordWrap=True, alignment=Qt.AlignmentFlag.AlignCenter)
        self._jobs = jobs
        self._draw: Callable[[Any], object] | None = None
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setMinimumSize(360, 260)
        self._timer = QTimer(self, interval=100, singleShot=True)
        self._timer.timeout.connect(self._redraw)
        on_scheme(self, self._redraw)

    def display(self, draw: Callable[[Any], object] | None, instead: str = "") -> None:
        """Show what `draw` puts on a matplotlib figure, on a job's thread; or a sentence."""
        self._draw = draw
        if not draw:
            self.setText(instead)
        self._redraw()

    def resizeEvent(self, _: Any) -> None:
        self._timer.start()

    def showEvent(self, _: Any) -> None:
        self._timer.start()

    def _redraw(self) -> None:
        if not (draw := self._draw) or not self.isVisible():
            return
        size, ratio = (self.width(), self.height()), self.devicePixelRatioF()
        colours = tuple(as_rgb(ink())), tuple(as_rgb(paper()))

        def work(_: Job) -> Array:
            from hopscape.app.render.paper import figure_pixels

            return figure_pixels(draw, size, ratio, *colours)

        def show(pixels: Array) -> None:
            if self._draw:
                pixmap = pixmap_of(pixels)
                pixmap.setDevicePixelRatio(ratio)
                self.setPixmap(pixmap)

        self._jobs.start(Job("", work, show, key=f"drawing {id(self)}"))
