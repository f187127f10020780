"""Starting the window: finding a display, choosing the Qt binding, and catching errors."""

import gc
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import TracebackType
from typing import TYPE_CHECKING

from hopscape.engine.errors import InputError

if TYPE_CHECKING:
    from PySide6.QtCore import QMessageLogContext, QtMsgType
    from PySide6.QtWidgets import QApplication

_HEADLESS = "The other commands, such as run, sweep and solve, need none (see --help)."


def prepare_qt() -> None:
    """Make the choices that must come before the QApplication."""
    # pyqtgraph would take whichever binding it found first. vispy is told in `SolidView`.
    os.environ["PYQTGRAPH_QT_LIB"] = "PySide6"
    from PySide6.QtCore import QCoreApplication, Qt

    if not QCoreApplication.instance():
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontCreateNativeWidgetSiblings)


@contextmanager
def lasting() -> Iterator[None]:
    """For importing libraries, which make very many lasting objects. Collecting garbage among those
    would slow the start, and later stall the window for a tenth of a second at a time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


@lasting()
def create_application() -> "QApplication":
    try:
        prepare_qt()
        from PySide6.QtCore import qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(f"Qt cannot load ({error}), so there is no display. {_HEADLESS}") from None

    qInstallMessageHandler(_explain_failed_start)
    application = QApplication(["hopscape"])
    qInstallMessageHandler(None)
    application.setApplicationName("Hopscape")
    application.setStyle("Fusion")
    # Python code on other threads, such as the compiler, then delays the window only briefly.
    sys.setswitchinterval(0.0002)
    import_module("hopscape.app.gui.window")
    return application


def start(file: str | None) -> int:
    """Open the window on `file`, and return the exit status once it closes."""
    from hopscape.app.gui.documents import check_openable

    if file is not None:
        check_openable(file)
    named = any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))
    if sys.platform not in ("win32", "darwin") and not named:
        raise InputError(f"There is no display to open the window on. {_HEADLESS}")
    application = create_application()
    from hopscape.app.gui.window import Window

    window = Window(file)

    def report(
        kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        window.messages.report(error)

    sys.excepthook = report
    signal.signal(signal.SIGINT, lambda *_: application.exit(130))
    window.show()
    try:
        return application.exec()
    finally:
        window.shut_down()


_said: list[str] = []


def _explain_failed_start(kind: "QtMsgType", _: "QMessageLogContext", message: str) -> None:
    """Qt aborts the process if it cannot reach the display; get in first with a plain message."""
    _said.append(message.strip())
    if kind == kind.QtFatalMsg:
        cause = f" (Qt says: {_said[0]})" if len(_said) > 1 else ""
        print(
            f"hopscape: The display cannot be opened{cause}. {_HEADLESS}",
            file=sys.stderr,
            flush=True,
        )
        os._exit(2)
