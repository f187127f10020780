"""The pattern editor. The correlations and the T = 0 diagram follow each click."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QAction, QMouseEvent, QPainter
from PySide6.QtWidgets import (
    QColorDialog,
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from hopscape.app.gui.theme import cell_pixmap, icon_of, paper, qcolour
from hopscape.app.gui.widgets import (
    Entry,
    FormDialog,
    Number,
    button,
    column,
    form,
    quietly,
    row,
    tip,
    tool,
)
from hopscape.app.gui.workspace import Workspace
from hopscape.app.render.colours import mix
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.grid import TorusError
from hopscape.engine.lattice.patterns import MAX_CELL, MAX_PATTERNS, PatternSet, random_patterns


class CellEditor(QWidget):
    """A cell to click or drag on. `toggled` gives a row, a column, its new value and the drag."""

    toggled = Signal(int, int, int, object)

    def __init__(self) -> None:
        super().__init__(toolTip=tip("Click or drag to flip spins. Coloured is +1."))
        self.setMinimumHeight(150)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._cell: Array = np.ones((1, 1))
        self._colour: Floats = np.zeros(3)
        self._value, self._gesture = 0, object()

    def show_cell(self, cell: Array, colour: Floats) -> None:
        self._cell, self._colour = cell, colour
        self.update()

    def square(self, y: int, x: int) -> QRectF:
        rows, cols = self._cell.shape
        side = min(self.width() / cols, self.height() / rows, 48)
        left, top = (self.width() - side * cols) / 2, (self.height() - side * rows) / 2
        return QRectF(left + x * side, top + y * side, side, side)

    def paintEvent(self, _: Any) -> None:
        with QPainter(self) as painter:
            painter.setPen(paper())
            for (y, x), value in np.ndenumerate(self._cell):
                painter.setBrush(
                    qcolour(self._colour * 0.92 if value > 0 else mix(self._colour, 1, 0.82))
                )
                painter.drawRect(self.square(y, x))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._value, self._gesture = 0, object()
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        first = self.square(0, 0)
        offset = (event.position() - first.topLeft()) / first.width()
        y, x = int(offset.y() // 1), int(offset.x() // 1)
        if 0 <= y < self._cell.shape[0] and 0 <= x < self._cell.shape[1]:
            self._value = self._value or -int(self._cell[y, x])
            if self._cell[y, x] != self._value:
                self.toggled.emit(y, x, self._value, self._gesture)


class PatternPanel(QWidget):
    def __init__(self, workspace: Workspace, commands: dict[str, QAction]) -> None:
        super().__init__()
        self._workspace = workspace
        self._resized: tuple[PatternSet | None, Array] = (None, np.empty(0))
        self.list = QListWidget()
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setIconSize(QSize(30, 30))
        self.list.setSpacing(5)
        self.list.setWrapping(False)
        self.list.setFixedHeight(78)
        self.editor, self.name = CellEditor(), Entry(explanation="The pattern's name.")
        self.rows, self.cols = (
            Number(1, MAX_CELL, explanation=f"The cell's {what}, for all patterns.")
            for what in ("rows", "columns")
        )
        self.correlations = QTableWidget()
        self.correlations.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.correlations.setToolTip(
            tip("The mean of one pattern times another: ±1 is the same phase, 0 unrelated.")
        )
        self.correlations.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.correlations.horizontalHeader().setMinimumSectionSize(44)
        self.correlations.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        self.correlations.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.correlations.verticalHeader().setMaximumWidth(70)
        self.correlations.setFixedHeight(5 * (self.fontMetrics().height() + 6) + 4)
        self.add = button("Add", "Add a random pattern.", self._on_add)
        self.remove = button("Remove", "Remove the selected pattern.", self._on_remove)
        self.setLayout(
            column(
                self.list,
                row(
                    self.add,
                    self.remove,
                    button("Clear", "Blank the selected pattern, to draw it anew.", self._on_clear),
                    button("Random…", "Make a set with a chosen correlation.", self._ask_random),
                ),
                (self.editor, 1),
                form(
                    (
                        "Name",
                        row(self.name, button("Colour…", "Choose its colour.", self._ask_colour)),
                    ),
                    ("Cell", row((self.rows, 1), "×", (self.cols, 1))),
                ),
                "Correlations",
                self.correlations,
                row(
                    tool(commands["import_patterns"], "Import…"),
                    tool(commands["export_patterns"], "Export…"),
                    None,
                ),
                margin=8,
            )
        )
        self.list.currentRowChanged.connect(self._show_selected)
        self.editor.toggled.connect(self._set_spins)
        self.name.entered.connect(self._on_renamed)
        self.rows.valueChanged.connect(self._on_resized)
        self.cols.valueChanged.connect(self._on_resized)
        workspace.setup_changed.connect(self._on_setup_changed)

    @property
    def _patterns(self) -> PatternSet:
        return self._workspace.experiment.patterns

    @property
    def _selected(self) -> int:
        return min(max(self.list.currentRow(), 0), len(self._patterns) - 1)

    def _on_setup_changed(self) -> None:
        patterns, selected, table = self._patterns, self._selected, self.correlations
        quietly(self.list, lambda _: self.list.clear(), None)
        for name, cell, colour in zip(
            patterns.names, patterns, self._workspace.colours, strict=True
        ):
            self.list.addItem(QListWidgetItem(icon_of(cell_pixmap(cell, colour, 30)), name))
        self.list.setCurrentRow(selected)
        self.rows.follow(patterns.cell_shape[0])
        self.cols.follow(patterns.cell_shape[1])
        self.add.setEnabled(len(patterns) < MAX_PATTERNS)
        self.remove.setEnabled(len(patterns) > 1)
        table.setRowCount(len(patterns))
        table.setColumnCount(len(patterns))
        table.setHorizontalHeaderLabels(patterns.names)
        table.setVerticalHeaderLabels(patterns.names)
        for (j, k), value in np.ndenumerate(patterns.correlations()):
            item = QTableWidgetItem(f"{value:z.2f}")
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            item.setBackground(qcolour(np.array([0.34, 0.6, 0.9]), 0.6 * abs(value) * (j != k)))
            table.setItem(j, k, item)

    def _show_selected(self) -> None:
        self.editor.show_cell(
            self._patterns[self._selected], self._workspace.colours[self._selected]
        )
        self.name.follow(self._patterns.names[self._selected])

    def _use(
        self,
        cells: Any,
        names: Sequence[str],
        origins: Sequence[int | None] | None = None,
        gesture: object = None,
    ) -> None:
        self._workspace.edit(lambda e: fitted(e, PatternSet(cells, names), origins), gesture)

    def _set_spins(
        self, y: int | slice, x: int | slice, value: int, gesture: object = None
    ) -> None:
        cells = np.array(self._patterns)
        cells[self._selected, y, x] = value
        self._use(cells, self._patterns.names, gesture=gesture)

    def _on_clear(self) -> None:
        self._set_spins(slice(None), slice(None), -1)

    def _on_renamed(self, name: str) -> None:
        names = list(self._patterns.names)
        names[self._selected] = name
        self._workspace.amend(lambda e: e.with_patterns(PatternSet(e.patterns.cells, names)))

    def _on_resized(self) -> None:
        rows, cols = int(self.rows.value()), int(self.cols.value())
        # What is cut off comes back if the cell grows again, unless it was edited meanwhile.
        whole = self._resized[1] if self._resized[0] == self._patterns else self._patterns.cells
        whole = np.pad(whole, [(0, 0), (0, MAX_CELL), (0, MAX_CELL)], constant_values=-1)
        self._use(whole[:, :rows, :cols], self._patterns.names)
        self._resized = self._patterns, whole[:, :MAX_CELL, :MAX_CELL]

    def _on_add(self) -> None:
        patterns, count = self._patterns, len(self._patterns)
        taken = {name.casefold() for name in patterns.names}
        name = next(f"P{k}" for k in range(count + 1, 99) if f"p{k}" not in taken)
        cells = np.r_[patterns.cells, random_patterns(1, patterns.cell_shape).cells]
        self._use(cells, [*patterns.names, name], [*range(count), None])
        self.list.setCurrentRow(self.list.count() - 1)

    def _on_remove(self) -> None:
        kept = [k for k in range(len(self._patterns)) if k != self._selected]
        gone, heir = self._patterns.names[self._selected], kept[self._selected % len(kept)]
        note = f"{gone} is removed; {self._patterns.names[heir]} stands in where it was used."
        self._use(self._patterns[kept], [self._patterns.names[k] for k in kept], kept)
        self._workspace.noted.emit(note)

    def _ask_colour(self) -> None:
        chosen = QColorDialog.getColor(qcolour(self._workspace.colours[self._selected]), self)
        if chosen.isValid():
            colours = [*self._workspace.experiment.colours, *[""] * MAX_PATTERNS][
                : len(self._patterns)
            ]
            colours[self._selected] = chosen.name()
            self._workspace.amend(lambda e: e.replace(colours=colours))

    def _ask_random(self) -> None:
        count = Number(1, MAX_PATTERNS).follow(len(self._patterns))
        correlation = Number(0, 1, 2, 0.05, "The aim for every pair of patterns.").follow(0.3)

        def make() -> None:
            made = random_patterns(
                int(count.value()), self._patterns.cell_shape, correlation.value()
            )
            self._use(made.cells, made.names)

        FormDialog(
            self,
            "Random patterns",
            "Make",
            form(("Patterns", count), ("Correlation", correlation)),
            make,
        ).open()


def fitted(
    experiment: Experiment, patterns: PatternSet, origins: Sequence[int | None] | None = None
) -> Experiment:
    """Put other patterns into an experiment, moving a torus to the nearest size that they tile."""
    try:
        return experiment.with_patterns(patterns, origins)
    except TorusError as error:
        return experiment.with_patterns(patterns, origins, size=error.nearest)
