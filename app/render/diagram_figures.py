"""Print figures of a diagram, as PNG, SVG or PDF."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hopscape.app.render.colours import legible, pattern_colours
from hopscape.app.render.diagram_drawing import add_legend, add_legend_rows, draw_flat, draw_scene
from hopscape.app.render.flat import cut_title, held_text
from hopscape.app.render.paper import figure_file
from hopscape.app.render.solid import Camera, Look, build_scene, removed_part
from hopscape.app.render.words import POINT_NAMES, source_text
from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.exports import origin
from hopscape.engine.diagram.phases import PhaseMap
from hopscape.engine.diagram.sections import Cut, Flat, Section
from hopscape.engine.diagram.series import Series
from hopscape.engine.diagram.surfaces import Regions
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.diagram.volume import Volume
from hopscape.engine.errors import InputError, whole
from hopscape.engine.files import PathLike

Size = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Subject:
    """A diagram and how to show it. These are the keyword arguments of every figure and movie.

    Attributes
    ----------
    cut
        By default at constant α of the last corner, through the equal-score point.
    section
        For five or more patterns; by default the first four, through the equal-score point.
    method
        How a simulated diagram's point is found: "root" or "cube".
    """

    source: PhaseMap
    cut: Cut | None = None
    section: Section | None = None
    look: Look = Look()  # noqa: RUF009
    camera: Camera = Camera()  # noqa: RUF009
    colours: Sequence[str] = ()
    method: str = "root"

    @cached_property
    def point(self) -> Any:
        simulated = isinstance(self.source, Diagram)
        return self.source.coexistence(*[self.method] * simulated)

    @cached_property
    def volume(self) -> Volume:
        count = len(self.source.patterns)
        if count < 2:
            raise InputError("A phase diagram needs at least two patterns.")
        return Volume.of(self.source, self.section or Section.of(count, alpha=self.point.alpha))

    @cached_property
    def theory(self) -> Volume | None:
        model: Any = getattr(self.source, "settings", self.source)
        if not self.look.theory or isinstance(model, GroundStates):
            return None
        ground = GroundStates(model.patterns, model.radius, model.field)
        return Volume.of(ground, self.volume.section)

    @cached_property
    def regions(self) -> tuple[Regions, Regions | None]:
        self.require_tetrahedron()
        return Regions(self.volume), Regions(self.theory) if self.theory else None

    @cached_property
    def centre(self) -> Floats | None:
        """The equal-score point in the section, barycentric."""
        return self.volume.section.locate(self.point.alpha)

    @property
    def plane(self) -> Cut:
        tetrahedral = self.centre is not None and len(self.centre) == 4
        return self.cut or (Cut().through(self.centre) if tetrahedral else Cut())  # type: ignore[arg-type]

    @property
    def rgb(self) -> Floats:
        return pattern_colours(len(self.source.patterns), self.colours)

    def require_tetrahedron(self) -> None:
        if len(self.source.patterns) < 4:
            raise InputError(
                "This view needs four or more patterns; with fewer, the diagram is flat."
            )

    def title(self, *more: str) -> str:
        held = held_text(self.volume.section)
        if self.point.alpha is None:
            more = (*more, textwrap.fill(f"No coexistence point: {self.point.note}", 70))
        elif self.method == "cube":
            more = (*more, "point by the shrinking cube")
        return "\n".join(filter(None, [source_text(self.source), held and f"held: {held}", *more]))

    def draw_cut(self, axes: Any, cut: Cut, tick_spacing: float = 0.12) -> set[str]:
        flat = Flat(self.volume.section, cut)
        return draw_flat(
            axes, self.volume, flat, self.rgb, self.look, self.point, self.theory, tick_spacing
        )

    def draw_solid(self, axes: Any, camera: Camera, cut: Cut, steady: bool = False) -> set[str]:
        """Draw the tetrahedron; `steady` keeps the frame the same from every side."""
        regions, theory = self.regions
        removed = removed_part(self.look, cut, self.centre, self.camera)
        outlined = cut if self.look.opening == "cut" else None
        scene = build_scene(regions, self.look, self.rgb, removed, outlined, self.centre, theory)
        labels: Any = (
            self.source.labels[scene.dot_samples] if isinstance(self.source, Diagram) else []
        )
        draw_scene(axes, scene, camera, self.source.patterns.names, self.rgb, self.rgb[labels])
        places = np.array([place for place, _ in scene.labels])
        turns = (
            [Camera(turn, camera.elevation) for turn in range(0, 360, 10)] if steady else [camera]
        )
        seen = np.concatenate([places @ each.axes[:2].T for each in turns])
        (left, bottom), (right, top) = seen.min(axis=0) - 0.04, seen.max(axis=0) + 0.04
        axes.set(xlim=(left, right), ylim=(bottom, top))
        used = {"theory"} if theory else set()
        used |= {"samples"} if len(scene.dots) else set()
        inner = any(self.look.finish(k) != "solid" for k in regions.present)
        used |= {"triple"} if inner and "triple" in scene.lines else set()
        used |= {"faded"} if any(self.source.doubtful_volumes().values()) else set()
        return used | ({self.point.kind} if scene.point is not None else set())

    def finish(self, figure: Figure, used: set[str], *titles: str) -> None:
        figure.suptitle(self.title(*titles))
        add_legend(figure, self.source.patterns.names, self.rgb, used)


def save_cut(
    source: PhaseMap, target: PathLike, size: Size | None = None, dpi: float = 300, **view: Any
) -> None:
    """Draw one cut of the tetrahedron, or the whole triangle or line. `size` is in inches."""
    subject = Subject(source, **view)
    usual = (5, 2.2 if len(source.patterns) == 2 else 4.8)
    with figure_file(target, usual, dpi, origin(source), size) as figure:
        used = subject.draw_cut(figure.add_subplot(), subject.plane)
        subject.finish(figure, used, cut_title(Flat(subject.volume.section, subject.plane)))


def save_tetrahedron(
    source: PhaseMap, target: PathLike, size: Size | None = None, dpi: float = 300, **view: Any
) -> None:
    """Draw the solid diagram. The keyword arguments are those of `Subject`."""
    subject = Subject(source, **view)
    with figure_file(target, (5, 5), dpi, origin(source), size) as figure:
        used = subject.draw_solid(figure.add_subplot(), subject.camera, subject.plane)
        cut = cut_title(Flat(subject.volume.section, subject.plane))
        subject.finish(figure, used, f"cut at {cut}" * (subject.look.opening == "cut"))


def save_contact_sheet(
    source: PhaseMap,
    target: PathLike,
    size: Size | None = None,
    dpi: float = 300,
    count: int = 9,
    **view: Any,
) -> None:
    """Draw a stack of `count` parallel cuts, one of them the subject's own."""
    subject = Subject(source, **view)
    subject.require_tetrahedron()
    across = math.ceil(math.sqrt(whole("The number of cuts", count, 1, 64)))
    down = math.ceil(count / across)
    with figure_file(target, (2.6 * across, 2.4 * down + 0.7), dpi, origin(source), size) as figure:
        used: set[str] = set()
        figure.set_layout_engine("constrained", hspace=0.08)
        for number, cut in enumerate(subject.plane.stack(count), 1):
            axes = figure.add_subplot(down, across, number)
            used |= subject.draw_cut(axes, cut, tick_spacing=0.2)
            axes.set_title(cut_title(Flat(subject.volume.section, cut)), y=1.04)
        subject.finish(figure, used)


def save_series_plot(
    series: Series,
    target: PathLike,
    size: Size | None = None,
    dpi: float = 300,
    colours: Sequence[str] = (),
    method: str = "root",
) -> None:
    """Plot the equal-score point and the volumes against β or size, with standard errors."""
    from matplotlib.lines import Line2D

    names = series[0].patterns.names
    inks, trends = legible(pattern_colours(len(names), colours)), series.trends(method)
    settings = {"diagrams": [origin(one) for one in series]}
    with figure_file(target, (7.5, 3.4), dpi, settings, size) as figure:
        left, right = figure.subplots(1, 2, sharex=True)
        x, first = trends.positions, series[0].settings
        fixed = (
            "{} × {}".format(*first.size) if series.parameter == "beta" else f"β = {first.beta:g}"
        )
        figure.suptitle(f"R = {first.radius}, {fixed}, {series[0].target} samples each")
        for k, ink in enumerate(inks):
            left.errorbar(
                x,
                trends.points[:, k],
                trends.point_errors[:, k],
                c=ink,
                marker="o",
                ms=4,
                mfc="white",
            )
            left.plot(
                x[trends.coexists], trends.points[trends.coexists, k], "o", c=ink, ms=4, zorder=3
            )
            right.errorbar(
                x,
                100 * trends.volumes[:, k],
                100 * trends.volume_errors[:, k],
                c=ink,
                marker="o",
                ms=4,
            )
        for axes, label in ((left, "weight α at the equal-score point"), (right, "volume, %")):
            axes.set(xlabel=trends.axis, ylabel=label)
            axes.set_xticks(x, trends.ticks)
        handles = [Line2D([], [], c=ink) for ink in inks]
        handles += [
            Line2D([], [], c="0.3", marker="o", ms=4, ls="", mfc=fill) for fill in ("0.3", "white")
        ]
        texts = [*names, POINT_NAMES["coexistence"], "a phase does not survive"]
        add_legend_rows(figure, list(zip(handles, texts, strict=True)), len(names))
