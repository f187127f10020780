"""Asking how to film, picture, repeat and export the lattice's run."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtWidgets import QCheckBox

from hopscape.app import render, typed
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.live import Snapshot
from hopscape.app.gui.widgets import (
    Choice,
    Entry,
    FormDialog,
    Number,
    column,
    configured,
    form,
    label,
    row,
)
from hopscape.app.render.lattice import MAX_SCALE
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

    def steps(self) -> list[int]:
        first, last = (typed.count("A step", entry.text()) for entry in (self.first, self.last))
        return frame_steps(first, last, int(self.count.value()), self.spacing.value)


def ask_movie(window: "Window", first: int = 0, last: int | None = None) -> None:
    snapshot = shown(window)
    span = Span(first, _end(snapshot) if last is None else last, 200, "Frames")
    fps = Choice({rate: f"{rate} frames a second" for rate in (10, 20, 25, 30, 50, 60)})
    fps.select(25)
    scale = Number(
        0, MAX_SCALE, explanation="Pixels a site. Even numbers are crispest in MP4 and WebM."
    )
    scale.setSpecialValueText("automatic")
    extras = {
        name: configured(QCheckBox(name.capitalize()), checked=name != "plot")
        for name in ("caption", "legend", "plot")
    }

    def submit() -> bool:
        steps, rate = span.steps(), fps.value
        added: dict[str, Any] = {name: box.isChecked() for name, box in extras.items()}
        style = replace(
            window.workspace.style,
            scale=int(scale.value()) or None,
            **added,
        )
        return window.files.export(
            "Movie",
            ["mp4", "webm", "gif", "mkv", "png"],
            lambda path, job: render.save_movie(
                snapshot.experiment,
                steps,
                path,
                style,
                rate,
                kept=snapshot.timeline.moments,
                progress=job.report,
                cancel=job.cancel,
            ),
        )

    hint = label(
        "The run is repeated in the background with every change that you made, in the present "
        "view. It may go on past the present step.",
        wrap=True,
    )
    rows = form(*span.rows, ("Rate", fps), ("Scale", scale), ("Add", row(*extras.values(), None)))
    FormDialog(window, "Export a movie", "Export…", column(hint, rows), submit).open()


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
                lambda job: repeat(experiment, count, steps, None, job.report, job.cancel),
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
    experiment, history, mean = shown(window).experiment, window.plots.history, window.plots.mean
    if history:
        origin = {"seeds": mean[2]} if mean else {}
        window.files.export(
            "Measurements", ["csv"], lambda path, _: history.save_csv(path, experiment, **origin)
        )


def shown(window: "Window") -> Snapshot:
    """Return what is on screen."""
    if not window.workspace.snapshot:
        raise InputError("The lattice has not started yet.")
    return window.workspace.snapshot


def _end(snapshot: Snapshot) -> int:
    """Return the end of the timeline, or of the experiment if nothing has been run."""
    kept = [entry.moment.steps for entry in snapshot.timeline.entries[-1:]]
    return max([snapshot.frame.steps, *kept]) or snapshot.experiment.steps
