"""The Studies window: measurements that take many runs of the lattice's model."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QDialog, QListWidget, QProgressBar, QStackedWidget, QWidget

from hopscape.app import render
from hopscape.app.gui.findings_view import FindingsView
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.messages import Notice
from hopscape.app.gui.widgets import Entry, boxed, button, column, form, label, row, side_panel
from hopscape.app.render.findings import Findings
from hopscape.app.render.words import beta_text, weights_text
from hopscape.app.studies import STUDIES, Study, perform, read_settings
from hopscape.engine.errors import InputError

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window


class Studies(QDialog):
    """Stays open beside the main window."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self.setWindowTitle("Studies")
        self.panel = StudyPanel(window, STUDIES)
        self.setLayout(column(self.panel))
        self.panel.run.setDefault(True)
        self.resize(1020, 620)

    def present(self, name: str) -> None:
        self.panel.list.setCurrentRow(list(STUDIES).index(name))
        self.show()
        self.raise_()


class StudyPanel(QWidget):
    """Runs any of `studies`, and keeps the last findings of each."""

    def __init__(self, window: "Window", studies: Mapping[str, Study]) -> None:
        super().__init__()
        self._window, self._studies = window, studies
        self._found: dict[str, Findings] = {}
        self._running: dict[str, Job] = {}
        self.entries: dict[str, dict[str, Entry]] = {}
        self.list, self._forms = QListWidget(), QStackedWidget()
        for name, study in self._studies.items():
            entries = self.entries[name] = {
                one.name: Entry("", one.explanation, one.usual) for one in study.settings
            }
            rows = form(*((one.title, entries[one.name]) for one in study.settings))
            self.list.addItem(study.title)
            self._forms.addWidget(boxed(column(label(study.summary, wrap=True), rows, None)))
        self.list.setFixedHeight(self.list.sizeHintForRow(0) * len(self._studies) + 8)
        self._subject, self.view = label(wrap=True, squeezable=True), FindingsView(window.jobs)
        self.run = button("Run", "Measure this, or stop measuring.", self.toggle)
        self.export = button("Export…", "Save the plot, or its numbers as CSV.", self._on_export)
        self._bar, self.notice = QProgressBar(maximum=100), Notice()
        side = side_panel(
            column(
                self.list, (self._forms, 1), self._subject, self._bar, row(self.run, self.export)
            )
        )
        self.setLayout(row(side, (column(self.notice, (self.view, 1)), 1), margin=8))
        self.list.setVisible(len(studies) > 1)
        self.list.currentRowChanged.connect(self._show)
        window.jobs.changed.connect(self._show_progress)
        window.workspace.conditions_changed.connect(self._show_subject)
        self.list.setCurrentRow(0)

    @property
    def _name(self) -> str:
        return list(self._studies)[self.list.currentRow()]

    def _show(self) -> None:
        self._forms.setCurrentIndex(self.list.currentRow())
        self.notice.hide()
        found = self._found.get(self._name)
        waiting = "Measuring…" if self._name in self._running else "Press Run to measure this."
        self.view.display(found, "" if found else waiting)
        self.export.setEnabled(bool(found))
        self._show_subject()
        self._show_progress()

    def _show_subject(self) -> None:
        experiment, now = self._window.workspace.experiment, self._window.workspace.conditions
        takes = self._studies[self._name].takes
        parts = [f"R = {experiment.radius}", *[f"β = {beta_text(now.beta)}"] * ("beta" in takes)]
        parts += [f"α = {weights_text(now.alpha)}"] * (len(now.alpha) > 1 and self._name != "point")
        self._subject.setText(
            f"The model is the lattice's: {', '.join(parts)}." * ("model" in takes)
        )

    def _show_progress(self) -> None:
        job = self._running.get(self._name)
        self.run.setText("Cancel" if job else "Run")
        self._bar.setVisible(bool(job))
        self._bar.setValue(int(100 * ((job and job.progress) or 0)))

    def toggle(self) -> None:
        name, workspace = self._name, self._window.workspace
        if job := self._running.get(name):
            return job.cancel.set()
        study = self._studies[name]
        experiment = workspace.experiment.overridden(**workspace.conditions._asdict())
        try:
            texts = {key: entry.text() for key, entry in self.entries[name].items()}
            settings = read_settings(study, texts, lambda one: one.title)
        except InputError as error:
            return self.notice.report(error)

        def work(job: Job) -> Findings | InputError:
            try:
                return perform(study, experiment, settings, progress=job.report, cancel=job.cancel)[
                    1
                ]
            except InputError as error:
                return error

        self._running[name] = job = Job(study.title, work, on_end=partial(self._on_end, name))
        self._window.jobs.start(job)
        self._show()

    def _on_end(self, name: str) -> None:
        job = self._running.pop(name)
        if isinstance(job.result, Findings):
            self._found[name] = job.result
        self._show()
        if isinstance(job.result, InputError):
            self.notice.report(job.result)

    def _on_export(self) -> None:
        self._window.attempt(export_findings, self._window, self._found[self._name], self._name)


def export_findings(window: "Window", findings: Findings, stem: str) -> None:
    window.files.export(
        "Plot",
        ["png", "svg", "pdf", "csv"],
        lambda path, _: render.save_findings(findings, path),
        stem=stem,
    )


def balance(window: "Window") -> None:
    """Set α to the coexistence point for the present β."""
    from hopscape.engine.study.point_path import balance

    workspace = window.workspace
    beta, model = workspace.conditions.beta, workspace.experiment.model(workspace.conditions)

    def use(found: tuple[Any, str]) -> None:
        if workspace.experiment.patterns == model.patterns:
            workspace.set(alpha=found[0].tolist())
            window.say(f"Balanced for β = {beta_text(beta)} by {found[1]}.")

    work = Job(
        "Balancing",
        lambda job: balance(model, beta, progress=job.report, cancel=job.cancel),
        use,
        key="balance",
    )
    window.jobs.start(work)
