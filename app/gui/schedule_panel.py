"""Schedules: β, α and the field as functions of the step."""

from typing import Any

import numpy as np
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from hopscape.app import typed
from hopscape.app.gui.plots import Plot
from hopscape.app.gui.theme import as_rgb, ink, line_colours
from hopscape.app.gui.widgets import Choice, button, column, label, quietly, row
from hopscape.app.gui.workspace import Workspace
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.experiment import Experiment

_TITLES = {"beta": "β", "alpha": "α", "field": "Field"}


class SchedulePanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.quantity = Choice(_TITLES, "Each of the three can have its own schedule.")
        self.table = QTableWidget(0, 2)
        self.table.horizontalHeader().setStretchLastSection(True)
        self.table.setColumnWidth(0, 70)
        self.table.verticalHeader().hide()
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self._preview = Plot()
        self._preview.setFixedHeight(130)
        self.add = button("Add point", "Add a point after the last one.", self._on_add)
        hint = "Straight lines join the points. Double-click to edit. A control overrides it."
        self.setLayout(
            column(
                row("Schedule of", (self.quantity, 1)),
                (self.table, 1),
                row(
                    self.add,
                    button("Remove", "Remove the selected point.", self._on_remove),
                    button("Clear", "Remove all points.", lambda: self._use([])),
                ),
                self._preview,
                label(hint, wrap=True),
                margin=8,
            )
        )
        self.quantity.picked.connect(self._show)
        self.table.itemChanged.connect(self._on_typed)
        workspace.setup_changed.connect(self._show)
        workspace.loaded.connect(self._on_loaded)

    @property
    def _pairs(self) -> list[Any]:
        return list(getattr(self._workspace.experiment.schedule, self.quantity.value))

    def _on_loaded(self) -> None:
        schedule = self._workspace.experiment.schedule
        self.quantity.select(next((name for name in _TITLES if getattr(schedule, name)), "beta"))
        self._show()

    def _show(self) -> None:
        pairs = self._pairs
        quietly(self.table, self._fill, pairs)
        self.table.resizeColumnToContents(1)
        values = np.array([value for _, value in pairs]).reshape(len(pairs), -1 if pairs else 1)
        several = self.quantity.value == "alpha"
        colours = line_colours(self._workspace.colours) if several else as_rgb(ink())[None]
        self._preview.draw(np.array([step for step, _ in pairs], float), values, colours)

    def _fill(self, pairs: list[Any]) -> None:
        names = ", ".join(self._workspace.experiment.patterns.names)
        self.table.setHorizontalHeaderLabels(
            ["Step", names if self.quantity.value == "alpha" else "Value"]
        )
        self.table.setRowCount(len(pairs))
        for line, (step, value) in enumerate(pairs):
            texts = typed.count_text(step), ", ".join(f"{one:.4g}" for one in np.atleast_1d(value))
            for place, text in enumerate(texts):
                if item := self.table.item(line, place):
                    item.setText(text)
                else:
                    self.table.setItem(line, place, QTableWidgetItem(text))

    def _use(self, pairs: list[Any]) -> None:
        def scheduled(experiment: Experiment) -> Experiment:
            schedule = experiment.schedule.replace(**{self.quantity.value: sorted(pairs)})
            return experiment.replace(schedule=schedule)

        self._workspace.edit(scheduled)

    def _on_add(self) -> None:
        pairs, length = self._pairs, max(self._workspace.experiment.steps, 1)
        now = getattr(self._workspace.conditions, self.quantity.value)
        now = 10.0 if now == np.inf else now
        self._use(
            [*pairs, (pairs[-1][0] + length, pairs[-1][1])] if pairs else [(0, now), (length, now)]
        )

    def _on_remove(self) -> None:
        self._use(
            [pair for line, pair in enumerate(self._pairs) if line != self.table.currentRow()]
        )

    def _on_typed(self, item: QTableWidgetItem) -> None:
        with self._workspace.reporting():
            pairs, text = self._pairs, item.text()
            step, value = pairs[item.row()]
            if item.column() == 0:
                step = typed.count("The step", text)
                if sum(step == other for other, _ in pairs) > (step == pairs[item.row()][0]):
                    raise InputError(f"The schedule already has a point at step {text}.")
            elif self.quantity.value == "alpha":
                value = tuple(typed.numbers("α", text))
            else:
                value = typed.one_number("The value", text)
            pairs[item.row()] = step, value
            self._use(pairs)
