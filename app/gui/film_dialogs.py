"""Asking how to film, picture, repeat and export the lattice's run."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from hopscape.app import render, typed
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.live import Snapshot
from hopscape.app.gui.widgets import (
    Choice,
    Entry,
    FormDialog,
    Number,
    button,
    column,
    configured,
    form,
    label,
    row,
)
from hopscape.app.render.encoder import MOVIE_ENDINGS, USUAL_RATE, check_movie
from hopscape.app.render.lattice import MAX_SCALE
from hopscape.app.render.words import steps_text
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.moments import Moment
from hopscape.engine.lattice.repeats import MAX_SEEDS, repeat
from hopscape.engine.lattice.run import MAX_FRAMES, Run, frame_steps

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window


class Span:
    """The fields that choose step numbers: from, to, how many, and how they are spaced."""

    def __init__(self, first: int, last: int, count: int, noun: str) -> None:
        self.first, self.last = Entry(typed.count_text(first)), Entry(typed.count_text(last))
        self.count = Number(1, MAX_FRAMES).follow(min(count, last - first + 1))
        self.spacing = Choice({"even": "evenly spaced", "log": "logarithmically spaced"})
        self.rows = [
            ("Steps", row(self.first, "to", self.last)),
            (noun, row(self.count, (self.spacing, 1))),
        ]

    def set(self, first: int, last: int) -> None:
        self.first.setText(typed.count_text(first))
        self.last.setText(typed.count_text(last))
        self.count.follow(min(self.count.value(), last - first + 1))

    def steps(self) -> list[int]:
        first, last = (typed.count("A step", entry.text()) for entry in (self.first, self.last))
        return frame_steps(first, last, int(self.count.value()), self.spacing.value)


class MovieDialog(FormDialog):
    """It is kept when closed, so that it opens again as it was left; only the range is renewed."""

    def __init__(self, window: "Window") -> None:
        self._window, self.span = window, Span(0, 199, 200, "Frames")
        self._fps = Choice({rate: f"{rate} frames a second" for rate in (10, 20, 25, 30, 50, 60)})
        self._fps.select(USUAL_RATE)
        self._scale = Number(0, MAX_SCALE, explanation="Pixels a site. Even numbers are crispest.")
        self._scale.setSpecialValueText("automatic")
        self._extras = {
            name: configured(QCheckBox(name.capitalize()), checked=name != "plot")
            for name in ("caption", "legend", "plot")
        }
        self._hint = label(wrap=True)
        self._offered: object = None
        rows = form(
            *self.span.rows,
            ("Rate", self._fps),
            ("Scale", self._scale),
            ("Add", row(*self._extras.values(), None)),
        )
        copy = button(
            "Copy as command", "To make the same movie again.", partial(window.attempt, self._copy)
        )
        content = column(self._hint, rows, row(copy, None))
        super().__init__(window, "Export a movie", "Export…", content, self._export)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, False)

    def ask(self, first: int | None, last: int | None) -> None:
        snapshot = shown(self._window)
        if first is not None or self._offered is not snapshot.experiment:
            self.span.set(first or 0, last or _end(snapshot))
        self._offered = snapshot.experiment
        self._hint.setText(
            "The run is repeated in the background, with every change that you made, in the "
            f"present view. It is at step {steps_text(snapshot.frame.steps)}; the experiment's own "
            f"length is {steps_text(snapshot.experiment.steps)}."
        )
        self.complaint.hide()
        self.open()

    def _export(self) -> bool:
        snapshot, steps, rate = shown(self._window), self.span.steps(), self._fps.value
        added: dict[str, Any] = {name: box.isChecked() for name, box in self._extras.items()}
        style = replace(
            self._window.workspace.style, scale=int(self._scale.value()) or None, **added
        )

        def write(path: str, job: Job) -> None:
            running: dict[str, Any] = {"progress": job.report, "cancel": job.cancel}
            kept = snapshot.timeline.moments
            render.save_movie(snapshot.experiment, steps, path, style, rate, kept=kept, **running)

        kinds = [suffix[1:] for suffix in MOVIE_ENDINGS]
        return self._window.files.export("Movie", kinds, write, partial(check_movie, fps=rate))

    def _copy(self) -> None:
        steps, scale = self.span.steps(), int(self._scale.value())
        words = (
            f"--movie lattice.mp4 --from {steps[0]} --frames {len(steps)} --fps {self._fps.value}"
        )
        words += f" --spacing {self.span.spacing.value}" + f" --scale {scale}" * bool(scale)
        words += "".join(f" --{name}" for name, box in self._extras.items() if box.isChecked())
        self._window.copy_command(*words.split(), steps=steps[-1])


def ask_movie(window: "Window", first: int | None = None, last: int | None = None) -> None:
    (window.findChild(MovieDialog) or MovieDialog(window)).ask(first, last)


def ask_strip(window: "Window") -> None:
    snapshot = shown(window)
    span = Span(0, _end(snapshot), 4, "Stills")

    def submit() -> bool:
        steps, style = span.steps(), window.workspace.style
        return window.files.export(
            "Stills",
            ["png", "pdf", "svg"],
            lambda path, job: render.save_strip(
                snapshot.experiment,
                steps,
                path,
                style,
                kept=snapshot.timeline.moments,
                cancel=job.cancel,
            ),
        )

    FormDialog(window, "Export a strip of stills", "Export…", form(*span.rows), submit).open()


def ask_repeat(window: "Window") -> None:
    snapshot = shown(window)
    span, seeds = Span(0, _end(snapshot), 100, "Points"), Number(2, MAX_SEEDS).follow(10)

    def submit() -> None:
        steps, count, experiment = span.steps(), int(seeds.value()), snapshot.experiment
        window.jobs.start(
            Job(
                "Repeating",
                lambda job: repeat(
                    experiment, count, steps, progress=job.report, cancel=job.cancel
                ),
                lambda history: window.plots.show_mean(experiment, history, count),
            )
        )

    FormDialog(
        window, "Repeat over seeds", "Repeat", form(("Seeds", seeds), *span.rows), submit
    ).open()


def export_image(window: "Window") -> None:
    snapshot, style = shown(window), window.workspace.style
    window.files.export(
        "Image",
        ["png"],
        lambda path, _: render.save_image(
            Run(snapshot.experiment, Moment.of(snapshot.frame)), path, style
        ),
    )


def export_plots(window: "Window") -> None:
    snapshot, mean = shown(window), window.plots.mean
    experiment, timeline = snapshot.experiment, snapshot.timeline

    def write(path: str, job: Job) -> None:
        if mean:
            return mean[1].save_csv(path, experiment, seeds=mean[2])
        while timeline.measure_next(experiment):
            job.report(sum(one.row is not None for one in timeline.entries), len(timeline.entries))
        timeline.history(len(experiment.patterns)).save_csv(path, experiment)

    window.files.export("Measurements", ["csv"], write)


def shown(window: "Window") -> Snapshot:
    """Return what is on screen."""
    if not window.workspace.snapshot:
        raise InputError("The lattice has not started yet.")
    return window.workspace.snapshot


def _end(snapshot: Snapshot) -> int:
    """Return the experiment's length or, if the run was steered, the end of its timeline."""
    if not any(change.step for change in snapshot.experiment.changes):
        return snapshot.experiment.steps
    return max([snapshot.frame.steps, *(one.steps for one in snapshot.timeline.moments[-1:])])
