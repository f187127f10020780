"""The patterns that a memory stores."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtWidgets import QFileDialog, QListWidget, QListWidgetItem, QWidget

from hopscape.app.gui.theme import icon_of, pixmap_of
from hopscape.app.gui.widgets import button, column, configured, row
from hopscape.app.render.lattice import spin_pixels
from hopscape.engine.arrays import Spins
from hopscape.engine.errors import InputError
from hopscape.engine.network.memory_files import ALPHABET, fresh_name, load_memories, save_memories

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window

_FILES = (
    "Pictures and patterns (*.png *.jpg *.jpeg *.gif *.bmp *.pbm *.txt *.csv *.npy);;All files (*)"
)


class StorePanel(QWidget):
    """`patterns` is (P, rows, cols), and may be empty. `picked` gives the one that was clicked."""

    changed = Signal()
    picked = Signal(object)

    def __init__(self, window: "Window") -> None:
        super().__init__()
        self._window, self._unsaved = window, False
        self.list = configured(QListWidget(), iconSize=QSize(32, 32), spacing=3, minimumHeight=120)
        self.list.setViewMode(QListWidget.ViewMode.IconMode)
        self.list.setMovement(QListWidget.Movement.Static)
        self.list.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.list.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.list.setToolTip("Click one to start from it. Ctrl- or Shift-click selects several.")
        self.keep = button(
            "Keep", "Forget all but the selected patterns.", lambda: self._prune(True)
        )
        self.remove = button("Remove", "Forget the selected patterns.", lambda: self._prune(False))
        sources = row(
            button("Alphabet", "Store the 26 letters instead.", lambda: self.load(ALPHABET)),
            button("Import…", "Store pictures or pattern files instead.", self._ask_files),
            button("Export…", "Save the stored patterns.", lambda: window.attempt(self.save)),
        )
        self.setLayout(
            column("Stored patterns", (self.list, 1), row(self.keep, self.remove), sources)
        )
        self.list.currentRowChanged.connect(self._on_picked)
        self.list.itemClicked.connect(self._on_picked)
        self._use(*load_memories())

    def load(self, *sources: str) -> None:
        if (found := self._window.attempt(load_memories, sources)) and self.may_discard():
            self._unsaved = False
            self._use(*found)

    def add(self, pattern: Spins) -> None:
        self._unsaved = True
        self._use(
            np.r_[self.patterns, pattern[None]],
            [*self.names, fresh_name("drawn", self.names)],
            len(self.names),
        )

    def save(self) -> bool:
        if not self.names:
            raise InputError("No pattern is stored.")
        if path := self._window.files.ask_target(
            "Save the stored patterns", ["npy"], stem="memories"
        ):
            save_memories(self.patterns, path)
            self._window.say(f"Wrote {path}")
            self._unsaved = False
        return bool(path)

    def may_discard(self) -> bool:
        return not (self._unsaved and self.names) or self._window.files.offer(
            "The memory has a drawn pattern that is not saved.", self.save
        )

    def _ask_files(self) -> None:
        if paths := QFileDialog.getOpenFileNames(
            self, "Store patterns", self._window.files.folder, _FILES
        )[0]:
            self.load(*paths)

    def _prune(self, selected: bool) -> None:
        kept = [k for k in range(len(self.names)) if self.list.item(k).isSelected() == selected]
        self._use(self.patterns[kept], [self.names[k] for k in kept])

    def _use(self, patterns: Spins, names: list[str], current: int = 0) -> None:
        self.list.blockSignals(True)
        self.patterns, self.names = patterns, names
        self.list.clear()
        for pattern, name in zip(patterns, names, strict=True):
            picture = pixmap_of(spin_pixels(np.pad(pattern, 1, constant_values=-1))).scaled(
                64, 64, Qt.AspectRatioMode.KeepAspectRatio
            )
            self.list.addItem(QListWidgetItem(icon_of(picture), name[:8]))
        self.list.blockSignals(False)
        self.changed.emit()
        self.list.setCurrentRow(current)

    def _on_picked(self) -> None:
        if self.list.currentRow() >= 0:
            self.picked.emit(self.patterns[self.list.currentRow()])
