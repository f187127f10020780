"""Drawing an exact start, while its undecided sites melt away."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from hopscape.app.gui.jobs import Job, Jobs
from hopscape.app.gui.theme import pixmap_of
from hopscape.app.gui.widgets import button, column, label, row
from hopscape.app.render.lattice import spin_pixels
from hopscape.app.render.melting import bounds_text
from hopscape.engine.errors import Unfinished
from hopscape.engine.lattice.exact import Bounds, ExactSampler

_SIDE = 440


class ExactDialog(QDialog):
    """Calls `use` once the sample exists. If that is unlikely, it says so and waits to be told."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, sampler: ExactSampler, use: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Exact sample")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._jobs, self._sampler = jobs, sampler
        self._latest: list[Bounds] = []
        self._job = Job("", self._work, self._on_done)
        self.text = label(sampler.warning, wrap=True)
        self.picture = label()
        self._bar = QProgressBar()
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._bar.setFormat(f"%p % of the limit of {sampler.limit} sweeps")
        self._bar.setValue(0)
        self.go = button("Try anyway", "Run up to the work limit.", self._start)
        buttons = row(None, self.go, button("Cancel", "Keep the present start.", self.reject))
        self.setLayout(column(self.picture, self.text, self._bar, buttons, margin=12))
        self.setMinimumWidth(_SIDE + 24)
        self.accepted.connect(use)
        self.finished.connect(self._on_finished)
        jobs.changed.connect(self._show)
        if not sampler.warning:
            self._start()

    def _start(self) -> None:
        self.go.hide()
        self.picture.setFixedHeight(_SIDE)
        self.text.setText(f"Starting the {self._sampler.method}…")
        self._jobs.start(self._job)

    def _work(self, job: Job) -> str:
        try:
            for bounds in self._sampler.melt(30):
                self._latest[:] = [bounds]
                job.report(bounds.work, self._sampler.limit)
        except Unfinished as error:
            return str(error)
        return ""

    def _show(self) -> None:
        if self._latest:
            bounds, ratio = self._latest.pop(), self.devicePixelRatioF()
            side = int(_SIDE * ratio)
            pixmap = pixmap_of(spin_pixels(bounds.spins)).scaled(
                side, side, Qt.AspectRatioMode.KeepAspectRatio
            )
            pixmap.setDevicePixelRatio(ratio)
            self.picture.setPixmap(pixmap)
            self.text.setText(bounds_text(bounds))
            self._bar.setValue(int(100 * (self._job.progress or 0)))

    def _on_done(self, complaint: str) -> None:
        self._show()
        self.text.setText(complaint)
        if not complaint:
            self.accept()

    def _on_finished(self) -> None:
        self._job.on_done = None
        self._job.cancel.set()
