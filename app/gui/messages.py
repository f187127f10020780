"""Telling the user things without stopping them: a message bar, and progress in the status bar."""

import time
import traceback
from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QProgressBar, QPushButton, QWidget

from hopscape.app.gui.jobs import Job, Jobs
from hopscape.app.gui.widgets import boxed, button, label, row
from hopscape.engine.errors import InputError


class Notice(QFrame):
    """A tinted strip with a sentence and a few buttons. Hidden while it has nothing to say."""

    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.text = label(wrap=True, squeezable=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: dict[str, QPushButton] = {}
        self._closable, self._row = closable, row((self.text, 1), margin=4)
        self.setLayout(self._row)
        self.setStyleSheet("Notice { background: rgba(230, 159, 0, 64); border-radius: 3px }")
        self.hide()

    def say(self, text: str, offers: Mapping[str, Callable[[], object]] | None = None) -> None:
        offers = dict(offers or {}) | ({"Close": self.hide} if self._closable else {})
        if not self._closable and self.isVisible() and text == self.text.text():
            return
        while self.buttons:
            old = self.buttons.popitem()[1]
            old.hide()
            old.deleteLater()
        for title, action in offers.items():
            self.buttons[title] = button(title, title, partial(self._take_up, action))
            self._row.addWidget(self.buttons[title])
        self.text.setText(text)
        self.setVisible(bool(text))

    def withdraw(self) -> None:
        """Hide a complaint that the user has moved on from. An offer stays."""
        if len(self.buttons) == 1:
            self.hide()

    def _take_up(self, action: Callable[[], object]) -> None:
        if self._closable:
            self.hide()
        action()

    def report(self, error: BaseException) -> None:
        """Show bad input as its one sentence, and a fault of ours with its details to copy."""
        if isinstance(error, InputError):
            return self.say(str(error))
        if isinstance(error, MemoryError):
            return self.say("There is not enough memory for that; try a smaller lattice.")
        traceback.print_exception(error)
        details = "".join(traceback.format_exception(error))
        self.say(
            f"Hopscape met a fault of its own: {type(error).__name__}: {error}",
            {"Copy details": lambda: QApplication.clipboard().setText(details)},
        )


class JobBars(QWidget):
    """A progress bar and a cancel button for each running job that has a title."""

    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs, self._row = jobs, row(None)
        self._bars: dict[Job, tuple[QWidget, QProgressBar]] = {}
        self.setLayout(self._row)
        self.setFixedHeight(self.fontMetrics().height() + 6)
        jobs.changed.connect(self._on_changed)

    def _on_changed(self) -> None:
        running = [
            job for job in self._jobs.running if job.title and time.monotonic() > job.began + 0.3
        ]
        for job in [job for job in self._bars if job not in running]:
            self._bars.pop(job)[0].deleteLater()
        for job in running:
            if job not in self._bars:
                bar = QProgressBar(maximum=100)
                bar.setFixedWidth(130)
                self._bars[job] = (
                    boxed(row(job.title, bar, button("Cancel", "Stop this", job.cancel.set))),
                    bar,
                )
                self._row.addWidget(self._bars[job][0])
            self._bars[job][1].setMaximum(0 if job.progress is None else 100)
            self._bars[job][1].setValue(int(100 * (job.progress or 0)))
