"""The pages of the networks tab."""

from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabWidget

from hopscape.app.gui.networks.memory_page import MemoryPage
from hopscape.app.gui.networks.solve_page import SolvePage
from hopscape.app.gui.studies import StudyPanel
from hopscape.app.studies import CAPACITY

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window


class NetworksTab(QTabWidget):
    def __init__(self, window: "Window") -> None:
        super().__init__(documentMode=True)
        self.memory, self.solver = MemoryPage(window), SolvePage(window)
        self.capacity = StudyPanel(window, {"capacity": CAPACITY})
        self._pages = {
            "Memory": self.memory,
            "Capacity": self.capacity,
            "Optimisation": self.solver,
        }
        for title, page in self._pages.items():
            self.addTab(page, title)
        self.tabBar().setExpanding(False)
        QShortcut(QKeySequence("Space"), self).activated.connect(self.toggle)

    def toggle(self) -> None:
        """Start or stop the page on show."""
        self._pages[self.tabText(self.currentIndex())].toggle()  # type: ignore[attr-defined]

    def open_problem(self, source: str) -> None:
        self.setCurrentWidget(self.solver)
        self.solver.open(source)
