"""Findings on screen: the same plots as in exported figures, with their sentences and table."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTabWidget, QTextBrowser, QWidget

from hopscape.app.gui.drawn import Drawn
from hopscape.app.gui.jobs import Jobs
from hopscape.app.gui.widgets import column, label, rich_table
from hopscape.app.render.findings import Findings


class FindingsView(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self.findings: Findings | None = None
        self.picture, self.table = Drawn(jobs), QTextBrowser()
        self.notes, self._tabs = label(wrap=True, squeezable=True), QTabWidget(tabBarAutoHide=True)
        self.notes.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._tabs.addTab(self.picture, "Plot")
        self.setLayout(column((self._tabs, 1), self.notes))

    def display(self, findings: Findings | None, instead: str = "") -> None:
        """Show findings, or a sentence in their place."""
        self.findings = findings
        self.picture.display(partial(_draw, findings) if findings else None, instead)
        self.notes.setText(" ".join(findings.notes) if findings else "")
        self._tabs.removeTab(1)
        if findings and findings.table:
            rich_table(self.table, findings.table)
            self._tabs.addTab(self.table, "Table")


def _draw(findings: Findings, figure: Any) -> None:
    from hopscape.app.render.charts import draw_findings

    draw_findings(findings, figure)
