"""Movies of a tetrahedral diagram, drawn without a display."""

from collections.abc import Callable, Iterator
from threading import Event
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from hopscape.app.render.diagram_figures import Subject
from hopscape.app.render.encoder import USUAL_RATE, check_movie, write_movie
from hopscape.app.render.flat import cut_title
from hopscape.app.render.paper import styled
from hopscape.app.render.solid import Camera
from hopscape.engine.diagram.exports import origin
from hopscape.engine.diagram.phases import PhaseMap
from hopscape.engine.diagram.sections import Flat
from hopscape.engine.errors import stop_if_set, whole
from hopscape.engine.files import PathLike

Progress = Callable[[int, int], None]
_HEIGHT = 5  # inches


def save_turntable(source: PhaseMap, target: PathLike, **options: Any) -> None:
    """Film one turn of the tetrahedron.

    The options are `frames`, `fps`, `pixels` (the height), `progress`, `cancel`, and those of
    `Subject`.
    """

    def draw(subject: Subject, figure: Figure, part: float) -> None:
        camera = Camera(subject.camera.azimuth + 360 * part, subject.camera.elevation)
        axes = figure.add_axes((0.02, 0.13, 0.96, 0.78))
        subject.finish(figure, subject.draw_solid(axes, camera, subject.plane, steady=True))

    _film(source, target, draw, 1.2, **options)


def save_cut_movie(source: PhaseMap, target: PathLike, **options: Any) -> None:
    """Film the cut moving through, beside the solid. The options are those of `save_turntable`."""

    def draw(subject: Subject, figure: Figure, part: float) -> None:
        cut = subject.plane.at(0.01 + 0.96 * part)
        solid = figure.add_axes((0.01, 0.11, 0.5, 0.78))
        flat = figure.add_axes((0.57, 0.19, 0.37, 0.64))
        used = subject.draw_solid(solid, subject.camera, cut) - {"faded"}
        subject.draw_cut(flat, cut)
        # The legend must not flicker, so it explains whatever any cut may show.
        used |= {doubt for doubt, size in source.doubtful_volumes().items() if size}
        subject.finish(figure, used, cut_title(Flat(subject.volume.section, cut)))

    _film(source, target, draw, 16 / 9, **options)


def _film(
    source: PhaseMap,
    target: PathLike,
    draw: Callable[[Subject, Figure, float], None],
    aspect: float,
    frames: int = 125,
    fps: int = USUAL_RATE,
    pixels: int = 720,
    progress: Progress | None = None,
    cancel: Event | None = None,
    **view: Any,
) -> None:
    check_movie(target, fps)
    subject, count = Subject(source, **view), whole("frames", frames, 1, 10_000)
    subject.require_tetrahedron()
    dpi = whole("pixels", pixels, 100, 4320) / _HEIGHT

    def images() -> Iterator[Image.Image]:
        for number in range(count):
            stop_if_set(cancel)
            with styled():
                canvas = FigureCanvasAgg(Figure((_HEIGHT * aspect, _HEIGHT), dpi))
                draw(subject, canvas.figure, number / count)
                canvas.draw()  # type: ignore[no-untyped-call]
            yield Image.fromarray(np.asarray(canvas.buffer_rgba())).convert("RGB")  # type: ignore[no-untyped-call]
            if progress:
                progress(number + 1, count)

    write_movie(images(), target, fps, origin(source))
