"""The main window: it lays the panels out and ties them together."""

from collections.abc import Callable
from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs
from PySide6.QtCore import QSettings, QSize, Qt, QUrl
from PySide6.QtGui import QAction, QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import (
    QApplication,
    QMainWindow,
    QMessageBox,
    QSplitter,
    QStackedWidget,
    QTabBar,
    QTabWidget,
    QWidget,
)

from hopscape.app import snippets
from hopscape.app.gui import commands, film_dialogs
from hopscape.app.gui.atlas import Atlas
from hopscape.app.gui.diagram_panel import DiagramPanel
from hopscape.app.gui.documents import kind_of
from hopscape.app.gui.exact_dialog import ExactDialog
from hopscape.app.gui.files import Files
from hopscape.app.gui.jobs import Jobs
from hopscape.app.gui.lattice_view import LatticeView
from hopscape.app.gui.live import WON
from hopscape.app.gui.messages import JobBars, Notice
from hopscape.app.gui.model_panel import ModelPanel
from hopscape.app.gui.pattern_panel import PatternPanel
from hopscape.app.gui.plots import Plots
from hopscape.app.gui.recovery import Recovery
from hopscape.app.gui.schedule_panel import SchedulePanel
from hopscape.app.gui.shape_handles import ShapeHandles
from hopscape.app.gui.start_panel import StartPanel
from hopscape.app.gui.studies import Studies
from hopscape.app.gui.theme import on_scheme
from hopscape.app.gui.transport import Transport
from hopscape.app.gui.widgets import boxed, column, configured, label, quietly, row, scrolling, tool
from hopscape.app.gui.workspace import Workspace
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.lattice.experiment_files import load_experiment, preset_names
from hopscape.engine.lattice.grid import TorusError

if TYPE_CHECKING:
    from hopscape.app.gui.networks.tab import NetworksTab

_ON_BOTH_TABS = ("open", "quit", "lattice_tab", "networks_tab")
_SIZE = (1366, 720)
_COLUMNS, _ROWS = [282, 570, 514], [510, 160]


class Window(QMainWindow):
    """`home` holds the settings and unsaved work; by default it is the user's data folder."""

    atlas: Atlas
    commands: dict[str, QAction]
    files: Files
    jobs: Jobs
    start: StartPanel
    transport: Transport
    workspace: Workspace

    def __init__(self, file: str | None = None, home: Path | None = None) -> None:
        super().__init__()
        self._home = home or platformdirs.user_data_path("hopscape", appauthor=False)
        self.settings = QSettings(str(self._home / "window.ini"), QSettings.Format.IniFormat)
        self.arrangement, self._closed = "both", False
        self.recording_from: int | None = None
        self.jobs, self.messages = Jobs(self), Notice()
        self.workspace = Workspace(load_experiment(preset_names()[0]), self)
        self.atlas = Atlas(self.workspace, self.jobs)
        self.files = Files(self)
        self.commands, self._menus = commands.build(self)
        menus = self._menus
        recent = menus["File"].addMenu("Open recent")
        menus["File"].insertMenu(menus["File"].actions()[3], recent)
        recent.aboutToShow.connect(lambda: self.files.list_recent(recent))

        self.model = ModelPanel(self.workspace, self.commands)
        self.patterns = PatternPanel(self.workspace, self.commands)
        self.start = StartPanel(self.workspace)
        self.schedule = SchedulePanel(self.workspace)
        self.lattice = LatticeView(self.workspace, self.commands)
        self.handles = ShapeHandles(self.lattice.box, self.workspace, self.start)
        self.transport, self.plots = Transport(self.workspace, self.commands), Plots(self.workspace)
        self.diagram = DiagramPanel(self.atlas, self.commands, menus)
        self._lay_out()

        self.workspace.failed.connect(self._on_failed)
        self.jobs.failed.connect(self._on_failed)
        self.workspace.pictured.connect(self._on_pictured)
        self.workspace.setup_changed.connect(self._on_setup_changed)
        self.workspace.style_changed.connect(lambda: commands.show_states(self))
        self.workspace.pace_changed.connect(self._on_pace_changed)
        self.workspace.restarted.connect(self._on_restarted)
        self.workspace.sample_needed.connect(
            lambda *both: ExactDialog(self, self.jobs, *both).open()
        )
        self.workspace.noted.connect(self.say)
        self.atlas.sample_picked.connect(self._on_sample_picked)
        self.tabs.currentChanged.connect(self._show_handles)
        self.commands["brush"].toggled.connect(self._show_handles)
        self.recovery = Recovery(self, self._home / "recovery")
        self.workspace.announce()
        if not (file and self.attempt(self.files.open, file)):
            self.files.open(preset_names()[0])
        self.recovery.offer()
        self.workspace.start()

    @cached_property
    def studies(self) -> Studies:
        return Studies(self)

    @cached_property
    def networks(self) -> "NetworksTab":
        from hopscape.app.gui.networks.tab import NetworksTab

        self._pages.addWidget(tab := NetworksTab(self))
        return tab

    def show_tab(self, networks: bool) -> None:
        """Show the general networks, with the lattice paused and its commands put away; or not."""
        if networks:
            self.workspace.set_running(False)
        self._pages.setCurrentWidget(self.networks if networks else self._columns)
        quietly(self.switch, self.switch.setCurrentIndex, int(networks))
        self._entitle()
        for name in ("Edit", "Run", "Diagram", "Studies"):
            self._menus[name].menuAction().setVisible(not networks)
        for action in [*self._menus["File"].actions(), *self._menus["View"].actions()]:
            action.setVisible(not networks or action in map(self.commands.get, _ON_BOTH_TABS))

    def attempt(self, action: Callable[..., Any], *arguments: Any) -> Any:
        """Call `action`, and show bad input as a message."""
        with self.workspace.reporting():
            return action(*arguments)

    def say(self, text: str) -> None:
        """Show a passing remark in the status bar."""
        self.statusBar().showMessage(text, 8000)

    def tell(self, title: str, text: str, rich: bool = False) -> None:
        box = QMessageBox(QMessageBox.Icon.NoIcon, title, text, parent=self)
        box.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()

    def confirm(self, question: str) -> bool:
        return QMessageBox.question(self, "Hopscape", question) == QMessageBox.StandardButton.Yes

    def about(self) -> None:
        self.tell(
            "About Hopscape",
            f"Hopscape {version('hopscape')}\n\nLocally Hopfield networks, after the MSc thesis of "
            "F. Piękniewski "
            "(Nicolaus Copernicus University, Toruń, 2005).\n\nThe classic patterns stand in for "
            "the thesis's own, "
            "and were fitted to its coexistence point: agreement there is a fit, not a "
            "confirmation.",
        )

    def fit(self) -> None:
        self.lattice.fit()
        self.diagram.fit()

    def arrange(self, arrangement: str) -> None:
        self.arrangement = arrangement
        alone = len(self.workspace.experiment.patterns) < 2  # one pattern has no diagram
        self._middle.setVisible(arrangement != "diagram" or alone)
        self.diagram.setVisible(arrangement != "lattice" and not alone)

    def make_room(self) -> None:
        """Give a series the whole window: with its plots it does not fit beside the lattice."""
        if self.atlas.series and len(self.atlas.series) > 1 and self.height() < 950:
            self.arrange("diagram")
            self.say("Ctrl+1 brings the lattice back.")

    def reveal_lattice(self) -> None:
        if self.arrangement == "diagram":
            self.arrange("both")

    def reset_layout(self) -> None:
        self.arrange("both")
        self.setWindowState(Qt.WindowState.WindowNoState)
        self.resize(QSize(*_SIZE).boundedTo(self.screen().availableSize()))
        self._columns.setSizes(_COLUMNS)
        self._middle.setSizes(_ROWS)
        self.diagram.share_room()

    def toggle_recording(self) -> None:
        first, self.recording_from = self.recording_from, None
        if first is None:
            self.recording_from = self.workspace.steps
            self.workspace.set_running(True)
            self.statusBar().showMessage("Recording. Press the red button again to end the movie.")
        else:
            self.workspace.set_running(False)
            self.workspace.settle()
            self.statusBar().clearMessage()
            last = self.workspace.steps
            film_dialogs.ask_movie(self, first if first < last else 0, last or None)

    def copy_python(self) -> None:
        shown = film_dialogs.shown(self)
        QApplication.clipboard().setText(
            snippets.as_python(shown.experiment, shown.frame.steps, self.workspace.style)
        )
        self.say(f"Copied a program that reproduces step {shown.frame.steps}.")

    def copy_command(self, *film: str, steps: int | None = None) -> None:
        """Copy a command that draws what is on screen, or runs `steps` with the options `film`."""
        shown = film_dialogs.shown(self)
        last = shown.frame.steps if steps is None else steps
        text, file = snippets.as_command(
            shown.experiment, last, self.workspace.style, self._home / "copied", film
        )
        QApplication.clipboard().setText(text)
        what = "makes this movie" if film else f"reproduces step {last}"
        self.say(f"Copied a command that {what}." + f" It reads {file}." * bool(file))

    def shut_down(self, discard: bool = False) -> None:
        """Stop and join every thread. Unsaved work is left to recover, unless `discard`."""
        if not self._closed:
            self._closed = True
            self.jobs.close()
            self.workspace.close()
            self.recovery.close(discard)

    def closeEvent(self, event: QCloseEvent) -> None:
        writing = any(job.writes for job in self.jobs.running)
        if not self._closed and not (
            (not writing or self.confirm("An export is still running. Abandon it?"))
            and self.attempt(lambda: self.files.may_discard() and self.files.may_discard_diagram())
            and (self._pages.count() == 1 or self.attempt(self.networks.memory.store.may_discard))
        ):
            return event.ignore()
        self.settings.setValue("geometry", self.saveGeometry())
        self.settings.setValue("arrangement", self.arrangement)
        for name, splitter in self._splitters.items():
            self.settings.setValue(name, splitter.saveState())
        self.settings.sync()
        self.shut_down(discard=True)
        event.accept()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(bool(urls) and all(map(QUrl.isLocalFile, urls)))

    def dropEvent(self, event: QDropEvent) -> None:
        paths = sorted(url.toLocalFile() for url in event.mimeData().urls())
        picture = Path(paths[0]).suffix.lower() in (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".pbm")
        if (
            self.switch.currentIndex()
            and self.networks.memory.isVisible()
            and (picture or kind_of(paths[0]) == "patterns")
        ):
            self.networks.memory.store.load(*paths)
        elif picture and self.start.isVisible():
            self.start.add("image", paths[0])
        else:
            self.attempt(self.files.open, *paths)

    def _lay_out(self) -> None:
        self.setWindowIcon(QIcon(str(files("hopscape.resources") / "icon.svg")))
        self.setAcceptDrops(True)
        self._title, self._description = label(squeezable=True), label(wrap=True, squeezable=True)
        self._title.setStyleSheet("font-weight: bold")
        self.tabs = QTabWidget(usesScrollButtons=False)
        panels = {
            "Model": self.model,
            "Patterns": self.patterns,
            "Start": self.start,
            "Schedule": self.schedule,
        }
        for title, panel in panels.items():
            self.tabs.addTab(scrolling(panel), title)
        heading = row((self._title, 1), tool(self.commands["presets"], "Presets…"))
        self._middle = QSplitter(Qt.Orientation.Vertical)
        self._middle.addWidget(boxed(column((self.lattice, 1), self.transport, margin=4)))
        self._middle.addWidget(boxed(column(self.plots, margin=4)))
        self._middle.setStretchFactor(0, 1)
        self._columns = QSplitter(childrenCollapsible=False)
        for stretch, part in (
            (0, boxed(column(heading, self._description, (self.tabs, 1), margin=4))),
            (1, self._middle),
            (1, self.diagram),
        ):
            self._columns.addWidget(part)
            self._columns.setStretchFactor(self._columns.count() - 1, stretch)
        self._pages, self.switch = QStackedWidget(), configured(QTabBar(), drawBase=False)
        self._pages.addWidget(self._columns)
        for title in ("Lattice", "Networks"):
            self.switch.addTab(title)
        self.switch.currentChanged.connect(lambda index: self.show_tab(bool(index)))
        self.menuBar().setNativeMenuBar(False)  # a native one has no room for the tabs
        self.menuBar().setCornerWidget(self.switch, Qt.Corner.TopLeftCorner)
        self.setCentralWidget(boxed(column(self.messages, (self._pages, 1))))
        self.statusBar().addPermanentWidget(JobBars(self.jobs))
        self.lattice.canvas.setAcceptDrops(False)
        self.diagram.flat.setAcceptDrops(False)
        self.reset_layout()
        self._splitters = {"columns": self._columns, "rows": self._middle}
        if geometry := self.settings.value("geometry"):
            self.restoreGeometry(geometry)
            for name, splitter in self._splitters.items():
                splitter.restoreState(self.settings.value(name))
            self.arrange(str(self.settings.value("arrangement")))
        self.lattice.canvas.setFocus()
        on_scheme(self, self._restyle)

    def _restyle(self) -> None:
        # A widget with a style sheet keeps its old colours until the sheet is set again.
        for widget in self.findChildren(QWidget):
            if sheet := widget.styleSheet():
                widget.setStyleSheet(sheet)

    def _show_handles(self) -> None:
        designing = self.tabs.tabText(self.tabs.currentIndex()) == "Start"
        self.handles.set_active(designing and not self.commands["brush"].isChecked())

    def _on_setup_changed(self) -> None:
        experiment = self.workspace.experiment
        self._title.setText(experiment.title or "Untitled")
        self._description.setText(experiment.description[:400])
        self._description.setVisible(bool(experiment.description))
        self.arrange(self.arrangement)

    def _on_pictured(self) -> None:
        if snapshot := self.workspace.snapshot:
            if snapshot.frame.steps or not self.workspace.running:
                self.jobs.go_ahead.set()
            self.commands["undo"].setEnabled(snapshot.can_undo)
            self.commands["redo"].setEnabled(snapshot.can_redo)
        self._entitle()

    def _entitle(self) -> None:
        name = Path(self.files.path).name if self.files.path else self._title.text()
        name = "Networks" if self.switch.currentIndex() else name + " •" * self.files.unsaved
        self.setWindowTitle(f"{name} – Hopscape")

    def _on_restarted(self) -> None:
        if self.recording_from is not None:
            self.recording_from = None
            commands.show_states(self)
            self.say("The recording has ended, since its run was replaced.")

    def _on_pace_changed(self) -> None:
        workspace = self.workspace
        if workspace.until == WON and not workspace.running and (shown := workspace.snapshot):
            winner = shown.frame.winner(shown.experiment.by_sign)
            if winner is not None:
                name = shown.experiment.patterns.names[winner]
                self.say(f"{name} has won by step {shown.frame.steps}.")

    def _on_sample_picked(self, index: int) -> None:
        source = self.atlas.scenery and self.atlas.scenery.source
        if isinstance(source, Diagram):
            self.attempt(self.files.replay, source.replay(source.samples[index]))

    def _on_failed(self, error: BaseException) -> None:
        if isinstance(error, TorusError):
            fix = {"size": error.nearest, "boundary": "periodic"}
            offer = {
                "Use {} × {}".format(*error.nearest): lambda: self.workspace.edit(
                    lambda e: e.replace(**fix)
                )
            }
            self.messages.say(str(error), offer)
        else:
            self.messages.report(error)
