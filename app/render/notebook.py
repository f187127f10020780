"""The pictures that objects show of themselves in a notebook."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from hopscape.app import render
from hopscape.app.render.composer import Composer, usual_scale
from hopscape.app.render.lattice import Style
from hopscape.engine import Diagram, Experiment, Memory, Model, PatternSet, Run, Series, Simulation
from hopscape.engine.diagram.phases import PhaseMap
from hopscape.engine.lattice.frame import Frame
from hopscape.engine.network.recall import Recall
from hopscape.engine.network.solver import Answer

_DPI = 100
_MOST_CELLS = 32


def picture(subject: Any) -> bytes | None:
    """Return a PNG, or None if there is nothing to draw."""
    with tempfile.TemporaryDirectory() as folder:
        _save(subject, path := Path(folder, "picture.png"))
        return path.read_bytes() if path.exists() else None


def _save(subject: Any, path: Path) -> None:
    match subject:
        case PatternSet():
            render.save_pattern_figure(subject.cells, subject.names, path, _DPI)
        case Model():
            titles = [
                f"{name}\nα = {weight:.3g}"
                for name, weight in zip(subject.patterns.names, subject.alpha, strict=True)
            ]
            render.save_pattern_figure(subject.patterns.cells, titles, path, _DPI)
        case Memory():
            render.save_pattern_figure(
                subject.patterns[:_MOST_CELLS], subject.names, path, _DPI, plain=True
            )
        case Recall():
            render.save_pattern_figure(
                subject.state[None], [subject.outcome], path, _DPI, plain=True
            )
        case Experiment():
            _save(Run(subject), path)
        case Run():
            experiment = subject.experiment
            _save_lattice(
                subject.frame(),
                Style(colours=experiment.colours, contours=bool(experiment.contours)),
                path,
            )
        case Simulation() | Frame():
            _save_lattice(subject if isinstance(subject, Frame) else subject.frame(), Style(), path)
        case Series():
            render.save_series_plot(subject, path, dpi=_DPI)
        case PhaseMap():
            count = len(subject.patterns)
            if count > 1 and (not isinstance(subject, Diagram) or subject.fillable):
                save = render.save_tetrahedron if count > 3 else render.save_cut
                save(subject, path, dpi=_DPI, look=render.Look("cutaway"))
        case Answer():
            render.save_answer(subject, path, dpi=_DPI)
        case _:
            render.save_findings(subject, path, dpi=_DPI)


def _save_lattice(frame: Frame, style: Style, path: Path) -> None:
    style = replace(
        style, scale=max(usual_scale(frame.grid.size) // 2, 1), caption=True, legend=True
    )
    image = Composer(frame, style, (0, frame.steps)).draw(frame)
    image.thumbnail((1000, 1000))
    image.save(path)
