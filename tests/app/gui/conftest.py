import os

import numpy as np
import pytest

pytest.importorskip("PySide6.QtWidgets", exc_type=ImportError)

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QMouseEvent
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox

from hopscape.app.gui.start import prepare_qt

prepare_qt()
PATIENCE = 120_000


class User:
    """Drives a real window. File dialogs take `names`, and questions take `answers`."""

    def __init__(self, qtbot, home):
        self.qtbot, self.home = qtbot, home
        self.windows, self.names, self.answers, self.questions = [], [], [], []

    def open(self, file=None, sweep=False):
        from hopscape.app.gui.window import Window

        self.window = window = Window(file, self.home)
        self.windows.append(window)
        if not sweep:
            window.atlas.adopt(None, None)
        window.show()
        self.qtbot.waitExposed(window)
        window.activateWindow()
        self.until(window.isActiveWindow)
        return window

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        self.until(lambda: self.window.workspace.settled and not self.window.jobs.running)
        QApplication.processEvents()

    def pause(self):
        self.window.workspace.set_running(False)
        self.settle()

    @property
    def spins(self):
        self.settle()
        return self.window.workspace.snapshot.frame.spins

    def key(self, key, modifier=Qt.KeyboardModifier.NoModifier):
        self.window.activateWindow()
        self.until(self.window.isActiveWindow)
        self.window.lattice.canvas.setFocus()
        self.qtbot.keyClick(self.window.lattice.canvas, key, modifier)

    def click(self, widget, place=None):
        where = widget.rect().center() if place is None else QPoint(*map(round, place))
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, pos=where)

    def drag(self, widget, start, end, modifier=Qt.KeyboardModifier.NoModifier):
        left, none, kinds = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton, QEvent.Type
        events = [(kinds.MouseMove, start, none, none), (kinds.MouseButtonPress, start, left, left)]
        events += [(kinds.MouseMove, place, none, left) for place in np.linspace(start, end, 5)[1:]]
        for kind, place, button, held in [*events, (kinds.MouseButtonRelease, end, left, none)]:
            point = QPointF(*map(float, place))
            event = QMouseEvent(kind, point, widget.mapToGlobal(point), button, held, modifier)
            QApplication.sendEvent(widget, event)
            self.qtbot.wait(15)  # pyqtgraph drops moves that come faster than 100 a second

    def type(self, entry, text):
        entry.selectAll()
        self.qtbot.keyClicks(entry, text)
        self.qtbot.keyClick(entry, Qt.Key.Key_Return)

    def site(self, row, col):
        view = self.window.lattice
        point = view.canvas.mapFromScene(view.box.mapViewToScene(QPointF(col, row)))
        return point.x(), point.y()

    def dialog(self):
        return next(one for one in self.window.findChildren(QDialog) if one.isVisible())

    def pixels(self, widget):
        """Return what a widget shows, (rows, cols, 3), in logical pixels."""
        image = (
            widget.grab()
            .toImage()
            .scaled(widget.size())
            .convertToFormat(QImage.Format.Format_RGBA8888)
        )
        return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


@pytest.fixture
def user(qtbot, here, monkeypatch):
    user = User(qtbot, here / "home")

    def question(parent, title, text, *buttons):
        user.questions.append(text)
        return getattr(QMessageBox.StandardButton, user.answers.pop(0))

    monkeypatch.setattr(QMessageBox, "question", question)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_, **__: (user.names.pop(0), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (user.names.pop(0), ""))
    yield user
    faults = [window.messages.text.text() for window in user.windows]
    for window in user.windows:
        window.shut_down()
        window.close()
        window.deleteLater()
    qtbot.wait(1)
    assert not [text for text in faults if "fault of its own" in text]


@pytest.fixture
def opengl(qapp):
    from hopscape.app.gui.solid_view import opengl_problem

    if problem := opengl_problem():
        stop = pytest.fail if os.environ.get("HOPSCAPE_REQUIRE_OPENGL") else pytest.skip
        stop(f"needs OpenGL, but {problem}")
