"""The presets, each with a thumbnail and a line on what to watch for."""

from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from hopscape.app.gui.jobs import Job, Jobs
from hopscape.app.gui.theme import icon_of, pixmap_of
from hopscape.app.gui.widgets import FormDialog, column, configured
from hopscape.app.render.lattice import Style, lattice_codes, palette
from hopscape.engine.arrays import Array
from hopscape.engine.lattice.experiment_files import load_experiment, preset_names
from hopscape.engine.lattice.run import Run

_SIDE = 64


class Gallery(FormDialog):
    def __init__(self, parent: QWidget, jobs: Jobs, choose: Callable[[str], object]) -> None:
        names = preset_names()
        presets = configured(QListWidget(), wordWrap=True, iconSize=QSize(_SIDE, _SIDE), spacing=2)
        super().__init__(
            parent,
            "Presets",
            "Open",
            column((presets, 1)),
            lambda: choose(names[presets.currentRow()]),
        )
        self.list, self._open = presets, True
        blank = QPixmap(_SIDE, _SIDE)
        blank.fill(Qt.GlobalColor.gray)
        for index, name in enumerate(names):
            preset = load_experiment(name)
            presets.addItem(QListWidgetItem(QIcon(blank), f"{preset.title}\n{preset.description}"))
            jobs.start(Job("", partial(_thumbnail_job, name), partial(self._show, index)))
        presets.setCurrentRow(0)
        presets.setMinimumSize(600, 15 * (_SIDE + 6) // 2)
        presets.itemDoubleClicked.connect(self.accept)
        self.finished.connect(lambda: setattr(self, "_open", False))

    def _show(self, index: int, pixels: Array) -> None:
        if self._open:
            self.list.item(index).setIcon(icon_of(pixmap_of(pixels)))


def _thumbnail_job(name: str, _: Job) -> Array:
    return _thumbnail(name)


@cache
def _thumbnail(name: str) -> Array:
    """Return the preset early in its run: while shapes still show, or once domains formed."""
    experiment = load_experiment(name)
    run = Run(experiment)
    part = 0.02 if experiment.shapes else 0.5
    run.run(int(min(experiment.steps * part, 1.2e7)))
    return palette(Style(), len(experiment.patterns))[lattice_codes(run.frame(), Style())]
