"""Asking how to compute, section, test and export a diagram."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from PySide6.QtWidgets import QCheckBox

from hopscape.app import render, typed
from hopscape.app.gui.jobs import Job
from hopscape.app.gui.scenery import Scenery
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
from hopscape.app.render.words import OUTCOMES, weights_text
from hopscape.engine.diagram import exports
from hopscape.engine.diagram.sections import Section
from hopscape.engine.diagram.stability import Stability
from hopscape.engine.diagram.store import check_resumable
from hopscape.engine.errors import InputError

if TYPE_CHECKING:
    from hopscape.app.gui.window import Window

_FIGURES = {
    "save_tetrahedron": "The tetrahedron, as it is shown",
    "save_cut": "The flat view",
    "save_contact_sheet": "A contact sheet of parallel cuts",
    "save_series_plot": "The point and volumes along the series",
}
_MOVIES = {
    "save_turntable": "The tetrahedron, turning",
    "save_cut_movie": "The cut, moving through",
}


def recompute(window: "Window") -> None:
    series = window.atlas.replan()
    if window.files.may_discard_diagram():
        window.atlas.compute(series, asked=False)


def ask_sweep(window: "Window") -> None:
    betas = Entry(
        f"{window.workspace.conditions.beta:g}", "Several, parted by commas, give a series over β."
    )
    sizes = Entry(
        "250x250", "Several, parted by commas, give a series that shows finite-size effects."
    )
    samples = Entry(hint="automatic", explanation="The number of runs in each diagram.")
    seed = Entry("1")
    protocol = Choice(
        {
            "adaptive": "Adaptive: samples go to the walls",
            "thesis": "Thesis: 4000 uniform samples of 3·10⁶ steps",
        }
    )
    keep = QCheckBox("Write samples to a file as they finish, so that it can be resumed")

    def submit() -> bool:
        series = window.atlas.plan(
            betas=typed.betas("β", betas.text()),
            sizes=[typed.pair("The size", one) for one in sizes.text().split(",")],
            samples=typed.count("Samples", samples.text()) if samples.text().strip() else None,
            seed=typed.count("The seed", seed.text()),
            protocol=protocol.value,
        )
        path = (
            window.files.ask_target("Sweep", ["sweep"], replaces=False)
            if keep.isChecked()
            else None
        )
        if path:
            check_resumable(series, path)
        if (keep.isChecked() and not path) or not window.files.may_discard_diagram():
            return False
        window.atlas.compute(series, path)
        window.make_room()
        return True

    hint = label(
        "Patterns, radius, field and rule are the lattice's. List several values of β, or several "
        "sizes, for a series.",
        wrap=True,
    )
    rows = form(
        ("β", betas), ("Size", sizes), ("Samples", samples), ("Protocol", protocol), ("Seed", seed)
    )
    FormDialog(
        window, "Compute a diagram or a series", "Compute", column(hint, rows, keep), submit
    ).open()


def ask_section(window: "Window") -> None:
    scenery = _scenery(window)
    names, section = scenery.source.patterns.names, scenery.volume.section
    if len(names) < 5:
        raise InputError("Sections are for five or more patterns; this diagram is shown whole.")
    through = (
        scenery.point.alpha
        if scenery.point.alpha is not None
        else np.full(len(names), 1 / len(names))
    )
    boxes = [
        configured(QCheckBox(name.replace("&", "&&")), checked=k in section.chosen)
        for k, name in enumerate(names)
    ]
    held = [
        Number(0, 1, 4, 0.01).follow(through[k] if k in section.chosen else section.held[k])
        for k in range(len(names))
    ]
    for box, number in zip(boxes, held, strict=True):
        number.setDisabled(box.isChecked())
        box.toggled.connect(number.setDisabled)

    def submit() -> None:
        chosen = [k for k, box in enumerate(boxes) if box.isChecked()]
        window.atlas.choose(section=Section.of(len(names), chosen, [one.value() for one in held]))

    hint = label(
        "Tick the four patterns to show, and set the weights at which the others are held.",
        wrap=True,
    )
    rows = [row((box, 1), number) for box, number in zip(boxes, held, strict=True)]
    FormDialog(window, "Section", "Show", column(hint, *rows), submit).open()


def show_stability(window: "Window") -> None:
    """Run the thesis's test at the lattice's α, β and size."""
    experiment, now = window.workspace.experiment, window.workspace.conditions
    options = {"radius": experiment.radius, "size": experiment.size, "seed": experiment.seed}
    options |= {"beta": now.beta, "field": now.field, "rule": now.rule}

    def show(result: Stability) -> None:
        lines = [
            f"{one['boundary']} is {'stable' if one['stable'] else 'not stable'}: inside it, "
            f"{one['winner']} "
            f"won {100 * one['share']:.0f} % ({OUTCOMES[one['outcome']]})."
            for one in result.rows()
        ]
        head = f"Runs from noise at α = {weights_text(now.alpha)}, each pattern on the boundary:"
        window.tell("Stability", "\n".join([head, "", *lines]))

    window.jobs.start(
        Job(
            "Testing stability",
            lambda job: Stability(experiment.patterns, now.alpha, cancel=job.cancel, **options),
            show,
        )
    )


def ask_figure(window: "Window") -> None:
    scenery = _scenery(window)
    kinds = list(_FIGURES)[:3] if scenery.regions else ["save_cut"]
    kind = Choice(
        {name: _FIGURES[name] for name in kinds + ["save_series_plot"] * bool(scenery.trends)}
    )
    size = Entry(hint="automatic", explanation="Width x height, such as 3.4x3.2.")
    dpi = Number(20, 2400, 0, 50).follow(300)

    def submit() -> bool:
        options: dict[str, Any] = {"dpi": dpi.value()}
        if size.text().strip():
            options["size"] = typed.pair("The size", size.text(), "WIDTHxHEIGHT")
        view, name = _view(window), kind.value
        subject: Any = _scenery(window).source
        if name == "save_series_plot":
            subject, view = window.atlas.series, {key: view[key] for key in ("colours", "method")}
        return window.files.export(
            "Figure",
            ["png", "svg", "pdf"],
            lambda path, _: getattr(render, name)(subject, path, **options, **view),
        )

    rows = form(("Figure", kind), ("Size, inches", size), ("Pixels an inch", dpi))
    FormDialog(window, "Export a figure", "Export…", rows, submit).open()


def ask_diagram_movie(window: "Window") -> None:
    scenery = _scenery(window)
    if not scenery.regions:
        raise InputError("Movies of the diagram need four or more patterns.")
    kind = Choice(_MOVIES)
    frames = Number(1, 10_000, 0, 25).follow(125)
    pixels = Number(100, 4320, 0, 120).follow(720)

    def submit() -> bool:
        source = _scenery(window).source
        options = _view(window) | {"frames": frames.value(), "pixels": pixels.value()}
        name = kind.value
        return window.files.export(
            "Movie",
            ["mp4", "webm", "gif", "mkv", "png"],
            lambda path, job: getattr(render, name)(source, path, progress=job.report, **options),
        )

    rows = form(("Movie", kind), ("Frames", frames), ("Height, pixels", pixels))
    FormDialog(window, "Export a movie of the diagram", "Export…", rows, submit).open()


def export_samples(window: "Window") -> None:
    if not (series := window.atlas.series):
        raise InputError("There is no simulated diagram yet; compute one first.")
    window.files.export("Samples", ["csv"], lambda path, _: exports.save_samples(series, path))


def export_grid(window: "Window") -> None:
    _export_section(window, "Grid", "npz", exports.save_grid)


def export_surfaces(window: "Window") -> None:
    _export_section(window, "Surfaces", "vtp", exports.save_surfaces)


def _export_section(window: "Window", what: str, suffix: str, save: Callable[..., None]) -> None:
    scenery = _scenery(window)
    window.files.export(
        what, [suffix], lambda path, _: save(scenery.source, path, scenery.volume.section)
    )


def _scenery(window: "Window") -> Scenery:
    if not window.atlas.scenery:
        raise InputError("There is no diagram: that needs at least two patterns.")
    return window.atlas.scenery


def _view(window: "Window") -> dict[str, Any]:
    atlas = window.atlas
    view = {name: getattr(atlas, name) for name in ("cut", "look", "camera", "method")}
    return view | {
        "section": _scenery(window).volume.section,
        "colours": window.workspace.experiment.colours,
    }
