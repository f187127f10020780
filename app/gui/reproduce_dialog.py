"""Asking where to reproduce the thesis, and opening the report when it is done."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QCheckBox, QFileDialog

from hopscape.app.gui.jobs import Job
from hopscape.app.gui.widgets import Choice, Entry, FormDialog, button, column, form, label, row
from hopscape.engine.errors import InputError

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window


def ask_reproduce(window: "Window") -> None:
    folder = Entry(
        str(Path.home() / "hopscape-thesis"), "A new or empty folder, or one to resume in."
    )
    patterns = Choice({False: "classic, the stand-ins", True: "Those of the lattice"})
    quick = QCheckBox("Only a quick check, on tiny lattices")

    def browse() -> None:
        folder.setText(QFileDialog.getExistingDirectory(window, "Folder") or folder.text())

    def offer(report: Any) -> None:
        address = QUrl.fromLocalFile(report.path.resolve())
        window.messages.say(
            f"The report is ready: {report.path}",
            {"Open it": lambda: QDesktopServices.openUrl(address)},
        )

    def submit() -> None:
        if window.jobs.busy("reproduce") or not folder.text().strip():
            raise InputError(
                "The thesis is being reproduced already."
                if folder.text().strip()
                else "Name a folder."
            )
        cells: Any = window.workspace.experiment.patterns if patterns.value else "classic"
        arguments = folder.text().strip(), cells, quick.isChecked()

        def work(job: Job) -> Any:
            from hopscape.app.thesis.reproduction import reproduce

            return reproduce(*arguments, progress=job.report, cancel=job.cancel)

        window.jobs.start(Job("Reproducing", work, offer, key="reproduce"))

    hint = label(
        "Recomputes the thesis's tables, figures and movies, and sets them beside its own values "
        "in one web page. "
        "This takes a few minutes, and resumes if it is stopped.",
        wrap=True,
    )
    rows = form(
        ("Folder", row((folder, 1), button("Choose…", "Choose a folder.", browse))),
        ("Patterns", patterns),
    )
    FormDialog(
        window, "Reproduce the thesis", "Reproduce", column(hint, rows, quick), submit
    ).open()
