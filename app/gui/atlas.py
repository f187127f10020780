"""The window's phase diagrams: the T = 0 one, the simulated ones, and how they are being viewed."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Signal

from hopscape.app.gui.jobs import Job, Jobs
from hopscape.app.gui.scenery import Scenery, prepare
from hopscape.app.gui.workspace import Workspace
from hopscape.app.render.colours import pattern_colours
from hopscape.app.render.solid import Camera, Look
from hopscape.app.render.words import beta_text
from hopscape.engine.arrays import Floats
from hopscape.engine.cores import core_count
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.sections import Cut, Flat, Section
from hopscape.engine.diagram.series import Series
from hopscape.engine.diagram.sweeps import Progress, complete, plan
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.patterns import MAX_PATTERNS

SWEEP_JOB = "sweep"
_REDRAW_EVERY = 0.8  # seconds, while samples arrive


class Atlas(QObject):
    """Panels call its methods and follow its signals. All slow work goes to jobs."""

    scenery_changed = Signal()
    view_changed = Signal()
    state_changed = Signal()
    sample_picked = Signal(int)

    def __init__(self, workspace: Workspace, jobs: Jobs) -> None:
        super().__init__(workspace)
        self.workspace, self.jobs = workspace, jobs
        self.series: Series | None = None
        self.path: str | None = None
        self.unsaved = False
        self.simulated = True  # whether the simulated diagram is preferred to the theory
        self.mean_field = False  # whether the theory is that, at the lattice's β, or T = 0
        self._beta = 0.0
        self.position = 0.0  # in the series; between two diagrams it blends them
        self.method = "root"
        self.cut, self.look, self.camera = Cut(), Look(), Camera()
        self.section: Section | None = None
        self.scenery: Scenery | None = None
        self._model: tuple[Any, ...] = ()
        self._follow_point = True
        self._arrived: Series | None = None
        self._sweep: Job | None = None
        workspace.conditions_changed.connect(self._on_model_changed)
        workspace.setup_changed.connect(self.view_changed)
        jobs.changed.connect(self._collect)

    @property
    def sweeping(self) -> bool:
        return self._sweep is not None

    @property
    def diagram(self) -> Diagram | None:
        """The simulated diagram nearest to the position in the series."""
        return self.series[round(self.position)] if self.series else None

    @property
    def flat(self) -> Flat | None:
        return Flat(self.scenery.volume.section, self.cut) if self.scenery else None

    @property
    def colours(self) -> Floats:
        count = len(self.scenery.source.patterns) if self.scenery else 0
        return pattern_colours(count, self.workspace.experiment.colours)

    @property
    def live_alpha(self) -> Floats | None:
        """The lattice's weights, if they are weights of the diagram on show."""
        alpha = np.array(self.workspace.conditions.alpha)
        return alpha if self.scenery and len(alpha) == len(self.scenery.source.patterns) else None

    @property
    def mismatch(self) -> str:
        """How the simulated diagram differs from the lattice's model, or ""."""
        if not self.series:
            return ""
        settings, now = self.series[0].settings, self.workspace.conditions
        if not np.array_equal(settings.patterns, self.workspace.experiment.patterns):
            return "other patterns"
        betas = [one.settings.beta for one in self.series]
        differences = [
            (settings.radius != self.workspace.experiment.radius, f"radius {settings.radius}"),
            (settings.field != now.field, f"field {settings.field:g}"),
            (len(set(betas)) == 1 and now.beta != betas[0], f"β = {beta_text(betas[0])}"),
            (settings.rule != now.rule, f"the {settings.rule} rule"),
        ]
        return ", ".join(text for differs, text in differences if differs)

    def plan(self, **options: Any) -> Series:
        """Return an empty diagram, or series, of the lattice's model."""
        experiment, now = self.workspace.experiment, self.workspace.conditions
        model: dict[str, Any] = {"radius": experiment.radius, "field": now.field, "rule": now.rule}
        usual: dict[str, Any] = {"betas": [now.beta], "sizes": [(250, 250)]}
        return plan(experiment.patterns, **(model | usual | options))

    def replan(self) -> Series:
        """Return the present diagram or series, emptied and moved to the lattice's model."""
        if not self.series:
            return self.plan()
        settings, stage = [one.settings for one in self.series], self.series[0].stages[0]
        betas = {one.beta for one in settings}
        return self.plan(
            betas=[*betas] if len(betas) > 1 else [self.workspace.conditions.beta],
            sizes=[*{one.size for one in settings}],
            samples=None if stage.automatic else stage.end,
            protocol=settings[0].protocol,
            seed=settings[0].seed,
        )

    def compute(self, series: Series, path: str | None = None, asked: bool = True) -> None:
        """Show `series`, and run the samples that it lacks."""
        self.adopt(series, path)
        self.unsaved = asked and not path
        self._run(series)

    def follow_model(self) -> None:
        """Compute the diagram of a model that was just opened, unless that would lose work."""
        wanted = (
            len(self.workspace.experiment.patterns) > 1
            and not self.workspace.experiment.schedule.beta
        )
        if wanted and (not self.series or self.mismatch) and not self.unsaved:
            self.compute(self.plan(), asked=False)

    def adopt(self, series: Series | None, path: str | None) -> None:
        self.stop()
        self.series, self.path, self.unsaved = series, path, False
        self.position, self._follow_point = 0.0, True
        self.simulated, self.mean_field = True, False
        self._develop()

    def refine(self, on_cut: bool) -> None:
        """Add half as many samples again, or finish a sweep that was stopped."""
        diagram, flat = self.diagram, self.flat
        if not (self.series and diagram and flat):
            raise InputError("There is no simulated diagram to refine yet; compute one first.")
        if self.sweeping:
            raise InputError("A sweep is still running; wait for it, or cancel it first.")
        members = list(self.series)
        if all(len(one.samples) == one.target for one in members):
            focus = np.unique(flat.vertices, axis=0) @ flat.section.corners if on_cut else None
            extra = diagram.settings.sample_count(None) // (4 if on_cut else 2)
            members[round(self.position)] = diagram.extended(extra, focus)
        self.unsaved, self.simulated = not self.path, True
        self._run(Series(members))

    def stop(self) -> None:
        self.jobs.cancel(SWEEP_JOB)
        self._sweep = self._arrived = None

    def choose(self, **values: Any) -> None:
        """Set `simulated`, `mean_field`, `position`, `method` or `section`."""
        for name, value in values.items():
            setattr(self, name, value)
        self._develop()

    def relabel(self, **rules: str) -> None:
        """Switch the `label` rule or the `fill`, without simulating."""
        if self.series:
            self.series = self.series.using(**rules)
        self._develop()

    def set_cut(self, cut: Cut) -> None:
        self.cut, self._follow_point = cut, False
        self.view_changed.emit()

    def snap_cut(self) -> None:
        """Move the cut through the equal-score point."""
        if not self.scenery or len(self.scenery.source.patterns) < 4:
            return
        if self.scenery.point.alpha is None:
            raise InputError(f"There is no point to snap to: {self.scenery.point.note}.")
        self._follow_point = True
        if self.scenery.centre is None:  # the section misses it
            section = self.scenery.volume.section
            self.choose(
                section=Section.of(len(section.held), section.chosen, self.scenery.point.alpha)
            )
        else:
            self.cut = self.cut.through(self.scenery.centre)
            self.view_changed.emit()

    def set_look(self, **changes: Any) -> None:
        before, look = self.look, replace(self.look, **changes)
        # What lies inside needs see-through regions, and regions drawn apart need to be whole.
        inner, was_inner = look.samples or look.walls, before.samples or before.walls
        if inner != was_inner and set(look.finishes) <= {"solid" if inner else "translucent"}:
            look = replace(look, finishes=("translucent",) * MAX_PATTERNS * inner)
        if bool(look.explode) != bool(before.explode):
            look = replace(look, opening="whole" if look.explode else "cut")
        self.look = look
        if changes.get("theory"):
            self._develop()
        self.view_changed.emit()

    def steer(self, alpha: Iterable[float], gesture: object) -> None:
        """Give the lattice weights from the diagram, and in a series over β the β on show."""
        if self.scenery and self.live_alpha is not None:
            values: dict[str, Any] = {"alpha": tuple(alpha)}
            source, series = self.scenery.source, self.series
            over_beta = series and len(series) > 1 and series.parameter == "beta"
            if over_beta and isinstance(source, Diagram):
                values["beta"] = source.settings.beta
            self.workspace.set(gesture, **values)

    def _run(self, series: Series) -> None:
        path = self.path

        def work(job: Job) -> Series:
            latest: list[Progress] = []
            due = time.monotonic() + _REDRAW_EVERY / 2

            def note(progress: Progress) -> None:
                nonlocal due
                job.progress, latest[:] = progress.done / progress.total, [progress]
                if time.monotonic() > due and self._sweep is job:
                    due, self._arrived = time.monotonic() + _REDRAW_EVERY, progress.series()

            try:
                # One core is left to the window and its lattice.
                return complete(series, max(core_count() - 1, 1), path, None, note, job.cancel)
            finally:
                job.result = latest[0].series() if latest else None

        def end() -> None:
            if self._sweep is job:
                self._sweep, self._arrived = None, job.result
                if job.result is None:  # the file was refused
                    self.path = None
                self._collect()
                self.state_changed.emit()

        self._sweep = job = Job("Sweeping", work, on_end=end, key=SWEEP_JOB)
        self.jobs.start(job)
        self.state_changed.emit()

    def _collect(self) -> None:
        arrived, self._arrived = self._arrived, None
        if arrived and self.series:
            self.series = arrived.using(self.series[0].label, self.series[0].fill)
            self._develop()

    def _on_model_changed(self) -> None:
        experiment = self.workspace.experiment
        model = (experiment.patterns, experiment.radius, self.workspace.conditions.field)
        beta, self._beta = self._beta, self.workspace.conditions.beta
        if model != self._model or (self.mean_field and not self.simulated and beta != self._beta):
            if model[:2] != self._model[:2]:
                self.simulated = self.simulated and (not self.series or not self.mismatch)
                self._follow_point = True
            self._model = model
            self._develop()
        self.state_changed.emit()

    def _develop(self) -> None:
        """Prepare, in the background, whatever should now be on show."""
        self.state_changed.emit()
        model, section, method, overlay = self._model, self.section, self.method, self.look.theory
        ready = self.simulated and self.diagram and self.diagram.fillable
        series, position, final = self.series if ready else None, self.position, not self.sweeping
        beta = self._beta if self.mean_field else None
        if not model:
            return

        def work(_: Job) -> Scenery | None:
            if series is None and len(model[0]) < 2:
                return None
            return prepare(series, position, model, section, method, overlay, final, beta)

        self.jobs.start(Job("Drawing the diagram" * final, work, self._on_developed, key="scenery"))

    def _on_developed(self, scenery: Scenery | None) -> None:
        self.scenery = scenery
        if (
            scenery
            and self._follow_point
            and scenery.centre is not None
            and len(scenery.centre) == 4
        ):
            self.cut = self.cut.through(scenery.centre)
        self.scenery_changed.emit()
        self.view_changed.emit()
