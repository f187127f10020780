"""Opening, saving and exporting, with recent files and a guard on unsaved work."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox

from hopscape.app.gui.documents import kind_of
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.pattern_panel import fitted
from hopscape.engine.diagram.store import open_series, save_sweep
from hopscape.engine.errors import InputError
from hopscape.engine.files import PathLike, writable
from hopscape.engine.lattice.experiment import Experiment
from hopscape.engine.lattice.experiment_files import load_experiment, preset_names, save_experiment
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.pattern_files import (
    SAVED_ENDINGS,
    load_patterns,
    pattern_paths,
    save_patterns,
)
from hopscape.engine.lattice.patterns import random_patterns
from hopscape.engine.lattice.recording import open_recording, save_recording
from hopscape.engine.lattice.schedule import Change

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window

_RECENT = 10
_NEW_STEPS = 20_000_000
_PATTERN_FILES = "*.txt *.csv *.tsv *.npy *.png *.pbm"
_TYPES = {
    "toml": "Experiment",
    "rec": "Run with its timeline",
    "sweep": "Sweep",
    "txt": "Text",
    "npy": "NumPy array",
    "npz": "NumPy arrays",
    "vtp": "VTK surfaces",
    "mp4": "MP4 (H.264)",
    "mkv": "Lossless MKV",
    "webm": "WebM",
}


class Files(QObject):
    """`path` is the experiment's or run's file, if it has one."""

    def __init__(self, window: "Window") -> None:
        super().__init__(window)
        self._window, self._workspace, self._atlas = window, window.workspace, window.atlas
        self.path: str | None = None
        self._recorded = 0  # the last step in that file, if it is a recording
        self._saved: Experiment | None = window.workspace.experiment

    @property
    def unsaved(self) -> bool:
        """Whether there is work to lose. Merely steering a preset with the controls is not work."""
        now, saved = self._workspace.experiment, self._saved
        if (
            self.path
            and kind_of(self.path) == "recording"
            and self._workspace.settled
            and self._workspace.steps > self._recorded
        ):
            return True
        if saved is None or now is saved:
            return saved is None
        if self.path:
            return not now.same_setup(saved) or now.changes != saved.changes
        design = (
            "title",
            "description",
            "patterns",
            "colours",
            "radius",
            "size",
            "background",
            "shapes",
            "schedule",
        )
        return _drawn(now) != _drawn(saved) or any(
            getattr(now, key) != getattr(saved, key) for key in design
        )

    def open(self, *sources: str) -> bool:
        """Open a preset or a file of any kind. Several pattern files make one set."""
        source, workspace = sources[0], self._workspace
        kind = kind_of(source)
        self._window.messages.withdraw()
        self._window.show_tab(networks=kind == "problem")
        if kind == "problem":
            self._window.networks.open_problem(source)
        elif kind == "patterns":
            self.import_patterns(*sources)
        elif kind == "sweep":
            series = open_series(source)
            if not (self.may_discard() and self.may_discard_diagram()):
                return False
            shared = ("patterns", "beta", "radius", "field", "rule", "size")
            self._load(
                Experiment(
                    title=Path(source).stem,
                    **{key: getattr(series[0].settings, key) for key in shared},
                )
            )
            self._atlas.adopt(series, source)
            self._window.make_room()
        else:
            recording = open_recording(source) if kind == "recording" else None
            experiment = load_experiment(source) if recording is None else recording.experiment
            if not self.may_discard():
                return False
            self.path = None if source.casefold() in preset_names() else source
            self._saved = experiment
            if recording is not None:
                self._recorded = max((recording.position, *recording.steps))
                workspace.open_recording(source, experiment)
            else:
                workspace.load(experiment)
            self._atlas.follow_model()
            self._window.reveal_lattice()
        if Path(source).is_file():
            self._remember(source)
        return True

    def start_anew(self) -> None:
        """Open an untitled experiment, with three random patterns to redraw."""
        if self.may_discard():
            self._load(Experiment(patterns=random_patterns(3, seed=2), steps=_NEW_STEPS))
            self._atlas.follow_model()
            self._window.reveal_lattice()
            self._window.tabs.setCurrentIndex(1)

    def import_patterns(self, *sources: str) -> None:
        """Put a pattern set into the present experiment. Undo brings the old one back."""
        patterns, clean = load_patterns(list(sources)), not self.unsaved and not self.path
        if clean:  # a preset's scene was made for its own patterns
            beta, title = self._workspace.conditions.beta, Path(sources[0]).stem
            self._saved = Experiment(title=title, patterns=patterns, beta=beta, steps=_NEW_STEPS)
            self._workspace.load(self._saved, undoable=self._workspace.picture is not None)
        else:
            self._workspace.edit(lambda experiment: fitted(experiment, patterns))
        self._atlas.follow_model()

    def replay(self, experiment: Experiment) -> None:
        if self.may_discard():
            self._load(experiment, experiment.steps)

    def restore(self, path: Path) -> None:
        """Take up work that was kept after a crash. It has no file of its own yet."""
        experiment = open_recording(path).experiment
        self.path = self._saved = None
        self._workspace.open_recording(str(path), experiment)
        self._atlas.follow_model()

    def ask_open(self) -> None:
        everything = (
            f"Hopscape files (*.toml *.rec *.sweep *.tsp *.col {_PATTERN_FILES});;All files (*)"
        )
        if path := QFileDialog.getOpenFileName(self._window, "Open", self.folder, everything)[0]:
            self.open(path)

    def ask_patterns(self) -> None:
        kinds = f"Pattern files ({_PATTERN_FILES});;All files (*)"
        if paths := QFileDialog.getOpenFileNames(
            self._window, "Import patterns", self.folder, kinds
        )[0]:
            self.import_patterns(*paths)

    def save(self, suffixes: Sequence[str] = ()) -> bool:
        """Save to the present file, or ask for one of the kinds `suffixes`."""
        path = self.path if not suffixes else None
        path = path or self.ask_target("Save", suffixes or ["toml", "rec"])
        if not path:
            return False
        self._workspace.settle()
        snapshot, experiment = self._workspace.snapshot, self._workspace.experiment
        if kind_of(path) == "recording" and snapshot:
            moments = [*snapshot.timeline.moments, Moment.of(snapshot.frame)]
            save_recording(experiment, moments, snapshot.frame.steps, path, keep=path == self.path)
            self._recorded = max(moment.steps for moment in moments)
        else:
            save_experiment(experiment, path)
        self.path, self._saved = path, experiment
        self._written(path)
        self._remember(path)
        return True

    def save_diagram(self) -> bool:
        atlas = self._atlas
        if not atlas.series:
            raise InputError("There is no simulated diagram yet; compute one first.")
        if not (path := self.ask_target("Save the sweep", ["sweep"])):
            return False
        save_sweep(atlas.series, path)
        if not atlas.sweeping:  # or the samples still to come would be missing from it
            atlas.path, atlas.unsaved = path, False
        self._written(path)
        self._remember(path)
        return True

    def export_patterns(self) -> None:
        patterns = self._workspace.experiment.patterns

        def check(path: str) -> None:
            unasked = [one for one in pattern_paths(patterns, path) if one != Path(path)]
            if taken := [one for one in unasked if one.exists()]:
                raise InputError(f"{taken[0]} exists already; choose another name.")

        kinds = [suffix[1:] for suffix in SAVED_ENDINGS]
        self.export("Patterns", kinds, lambda path, _: save_patterns(patterns, path), check)

    def export(
        self,
        what: str,
        suffixes: Sequence[str],
        write: Callable[[str, Job], Any],
        check: Callable[[str], object] = writable,
        stem: str = "",
    ) -> bool:
        """Ask for a file, and write it in the background."""
        if not (path := self.ask_target(f"Export: {what.lower()}", suffixes, stem=stem)):
            return False
        check(path)
        job = Job(
            what, partial(write, path), lambda made: self._written(*(made or [path])), writes=True
        )
        job.on_end = lambda: self._window.say(f"{path} was not written.") if job.error else None
        self._window.jobs.start(job)
        return True

    def ask_target(
        self, title: str, suffixes: Sequence[str], replaces: bool = True, stem: str = ""
    ) -> str | None:
        kinds = {
            f"{_TYPES.get(suffix, suffix.upper())} (*.{suffix})": suffix for suffix in suffixes
        }
        options = QFileDialog.Option(0) if replaces else QFileDialog.Option.DontConfirmOverwrite
        stem = stem or (
            Path(self.path).stem if self.path else self._workspace.experiment.title.lower()
        )
        suggested = str(Path(self.folder, re.sub(r"\W+", "-", stem).strip("-") or "untitled"))
        name, kind = QFileDialog.getSaveFileName(
            self._window, title, suggested, ";;".join(kinds), options=options
        )
        if not name:
            return None
        if Path(name).suffix.lower()[1:] not in suffixes:
            name += f".{kinds.get(kind, suffixes[0])}"
            # The dialog asked about another name than this one.
            if (
                replaces
                and Path(name).exists()
                and not self._window.confirm(f"{Path(name).name} exists. Replace it?")
            ):
                return None
        self._window.settings.setValue("folder", str(writable(name).parent))
        return name

    def may_discard(self) -> bool:
        """Offer to save an unsaved experiment; return False if the user backs out."""
        return not self.unsaved or self.offer("The experiment has unsaved changes.", self.save)

    def may_discard_diagram(self) -> bool:
        return not self._atlas.unsaved or self.offer(
            "The simulated diagram is not saved.", self.save_diagram
        )

    def list_recent(self, menu: QMenu) -> None:
        menu.clear()
        for path in self._recent:
            menu.addAction(path.replace("&", "&&"), partial(self._window.attempt, self.open, path))
        if menu.isEmpty():
            menu.addAction("None yet").setEnabled(False)

    @property
    def folder(self) -> str:
        return str(self._window.settings.value("folder", ""))

    @property
    def _recent(self) -> list[str]:
        return str(self._window.settings.value("recent", "")).splitlines()

    def _load(self, experiment: Experiment, until: int | None = None) -> None:
        self.path, self._saved = None, experiment
        self._workspace.load(experiment, until)

    def offer(self, problem: str, save: Callable[[], bool]) -> bool:
        buttons = QMessageBox.StandardButton
        answer = QMessageBox.question(
            self._window,
            "Hopscape",
            f"{problem} Save it?",
            buttons.Save | buttons.Discard | buttons.Cancel,
            buttons.Save,
        )
        return save() if answer == buttons.Save else answer == buttons.Discard

    def _remember(self, source: str) -> None:
        path = str(Path(source).resolve())
        recent = [path, *(other for other in self._recent if other != path)]
        self._window.settings.setValue("recent", "\n".join(recent[:_RECENT]))

    def _written(self, *paths: PathLike) -> None:
        self._window.say("Wrote " + ", ".join(map(str, paths)))


def _drawn(experiment: Experiment) -> list[Change]:
    """Return the brush strokes, without those that cover the whole lattice, as a quench does."""
    whole = 2 * max(experiment.size)
    return [one for one in experiment.changes if one.stroke and one.stroke.radius < whole]
