"""Each problem drawn as itself: a tour, a graph, a timetable."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial, singledispatch
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from hopscape.app.render.colours import PATTERN_COLOURS, mix, pattern_colours
from hopscape.app.render.encoder import USUAL_RATE, write_movie
from hopscape.app.render.paper import figure_file, figure_pixels
from hopscape.app.render.words import steps_text
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.files import PathLike
from hopscape.engine.network.graphs import Colouring, MaxCut
from hopscape.engine.network.problem import Problem
from hopscape.engine.network.solver import Answer, Glimpse
from hopscape.engine.network.timetables import Timetable
from hopscape.engine.network.tours import Tour
from hopscape.engine.randomness import uniform

_BROKEN, _ROUTE = "#e0202a", PATTERN_COLOURS[2]
_MOST_EDGES = 1500
_MOST_SPRUNG = 700  # vertices; more lie on a circle
_MOST_FRAMES = 100


def save_answer(
    answer: Answer,
    target: PathLike,
    size: tuple[float, float] | None = None,
    dpi: float = 300,
    **origin: Any,
) -> None:
    """Draw an answer as PNG, SVG or PDF."""
    usual = 6.0, 5.0
    if isinstance(school := answer.problem, Timetable):
        usual = min(max(0.6 * len(school.classes), 6), 30), min(max(0.18 * school.hours, 5), 30)
    with figure_file(
        target, usual, dpi, {"problem": answer.problem.title} | origin, size
    ) as figure:
        draw_answer(figure, answer)


def draw_answer(figure: Figure, answer: Answer) -> None:
    draw_plan(answer.problem, figure.add_subplot(), answer.plan)
    verdict = (
        answer.verdict if answer.valid else f"Not valid: {len(answer.broken)} broken constraints."
    )
    figure.suptitle(f"{answer.problem.title}\n{verdict}")


def save_search(
    glimpses: Sequence[Glimpse],
    target: PathLike,
    fps: int = USUAL_RATE,
    progress: Any = None,
    **origin: Any,
) -> None:
    """Film a run: the problem, its units, and the energy. `best_run` picks one from a search."""
    picks = np.unique(np.linspace(0, len(glimpses) - 1, _MOST_FRAMES).round().astype(int))
    work, energy = np.array([(one.work - glimpses[0].work, one.energy) for one in glimpses]).T

    def draw(index: int, figure: Figure) -> None:
        now = glimpses[index]
        figure.set_layout_engine("none")
        draw_plan(now.problem, figure.add_axes((0.07, 0.1, 0.52, 0.78)), now.plan)
        units = figure.add_axes((0.68, 0.55, 0.29, 0.33))
        plot = figure.add_axes((0.7, 0.1, 0.27, 0.36))
        units.imshow(
            now.picture, "Greys", vmin=0, vmax=1, aspect="auto", interpolation="antialiased"
        )
        units.set(xticks=[], yticks=[], title="units")
        plot.plot(work, energy, alpha=0)
        plot.plot(work[: index + 1], energy[: index + 1], c=_ROUTE)
        plot.set_xticks([0, work[-1]], ["0", steps_text(work[-1])])
        plot.set(xlabel="moves considered", ylabel="energy")
        figure.suptitle(now.problem.title)

    def images() -> Iterator[Image.Image]:
        for done, index in enumerate(picks):
            if progress:
                progress(done + 1, len(picks))
            yield Image.fromarray(figure_pixels(partial(draw, index), (854, 480), 1.5))

    write_movie(images(), target, fps, {"problem": glimpses[-1].problem.title} | origin)


@singledispatch
def draw_plan(problem: Problem, axes: Axes, plan: Array) -> None:
    axes.imshow(problem.units(plan), "Greys", vmin=0, vmax=1)
    axes.set_axis_off()


@draw_plan.register
def _tour(tour: Tour, axes: Axes, plan: Array) -> None:
    places, ink = tour.places, matplotlib.rcParams["text.color"]
    axes.add_collection(
        LineCollection(
            list(places[tour.legs(plan)]), colors=_ROUTE, lw=1.6 if tour.count < 300 else 0.7
        )
    )
    once = np.bincount(plan[plan >= 0].astype(int), minlength=tour.count) == 1
    for chosen, colour in ((once, ink), (~once, _BROKEN)):
        axes.plot(*places[chosen].T, "o", c=colour, ms=min(40 / tour.count**0.5, 5))
    for city, place in zip(tour.cities[: 30 * (tour.count <= 30)], places, strict=False):
        axes.annotate(str(city)[:14], place, (4, 3), textcoords="offset points", size="small")
    _bare(axes)


@draw_plan.register
def _colouring(graph: Colouring, axes: Axes, plan: Array) -> None:
    places = _sprung(graph.vertices, graph.edges.astype(np.int64).tobytes())
    clashing = graph.clashes(plan)
    _draw_edges(axes, places, graph.edges, clashing, "share a colour")
    fills = np.r_[_many_colours(graph.colours), np.ones((2, 3))][plan]
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=min(5000 / graph.vertices, 130),
        c=fills,
        ec="0.2",
        lw=0.5,
        zorder=3,
    )
    _bare(axes)


@draw_plan.register
def _cut(graph: MaxCut, axes: Axes, plan: Array) -> None:
    turn = np.arange(graph.vertices) * np.pi * (3 - 5**0.5)  # a sunflower, on either side
    radius = np.sqrt((np.arange(graph.vertices) + 0.5) / graph.vertices)
    places = np.c_[0.55 * radius * np.cos(turn) + 0.8 * plan, radius * np.sin(turn)]
    _draw_edges(axes, places, graph.edges, np.equal(*plan[graph.edges.T]), "are not cut")
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=min(4000 / graph.vertices, 90),
        c=pattern_colours(3)[1 + (plan > 0)],
        ec="0.2",
        lw=0.4,
        zorder=3,
    )
    _bare(axes)


@draw_plan.register
def _timetable(school: Timetable, axes: Axes, plan: Array) -> None:
    grid, hours = school.grid(plan).T, np.arange(school.hours)[:, None]
    fills = np.r_[mix(_many_colours(len(school.teachers)), 1, 0.45), [[0.6] * 3, [1] * 3]]
    axes.imshow(
        fills[grid],
        aspect="auto",
        interpolation="nearest",
        extent=(-0.5, grid.shape[1] - 0.5, len(grid) + 0.5, 0.5),
    )
    clashing = (grid == -2) | ((grid >= 0) & (school.busy(plan)[grid, hours] > 1))
    for hour, group in np.argwhere(clashing)[:100]:
        axes.add_patch(
            Rectangle((group - 0.47, hour + 0.53), 0.94, 0.94, fill=False, ec=_BROKEN, lw=1.8)
        )
    width, height = 60 * np.array(axes.figure.bbox.size) / axes.figure.dpi / np.flip(grid.shape)
    font = min(8, 0.9 * height, width / 2.5)
    letters = int(width / (0.62 * font))
    for hour, group in np.argwhere(grid >= 0) if font >= 4 else ():
        name = school.teachers[grid[hour, group]]
        short = name if len(name) <= letters else name[: letters - 2] + "…" + name[-1]
        axes.text(
            group, hour + 1, short, c="0.1", size=font, ha="center", va="center", in_layout=False
        )
    every = 1 + grid.shape[1] // 31
    axes.set_xticks(
        range(0, grid.shape[1], every),
        [name[:12] for name in school.classes[::every]],
        rotation=90 * (width < 45),
    )
    axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="class; a colour is a teacher, and a red box a clash", ylabel="hour")


def _bare(axes: Axes) -> None:
    axes.set_aspect("equal")
    axes.margins(0.05)
    axes.set_axis_off()


def _draw_edges(axes: Axes, places: Floats, edges: Array, marked: Array, meaning: str) -> None:
    every = 1 + len(edges) // _MOST_EDGES
    faint = min(12 / max(len(edges) / every, 1) ** 0.5, 0.8)
    for chosen, colour, width in ((~marked, "0.55", 0.7), (marked, _BROKEN, 1.5)):
        few = chosen.sum() < 100
        lines = list(places[edges[chosen][:: 1 if few else every]])
        axes.add_collection(
            LineCollection(
                lines, colors=colour, lw=width if few else 0.6, alpha=0.9 if few else faint
            )
        )
    note = (
        f"{marked.sum()} edges {meaning}"
        + " (red)" * bool(marked.any())
        + f"; one edge in {every} is drawn" * (every > 1)
    )
    axes.text(0.5, 0, note, transform=axes.transAxes, ha="center", va="top", size="small")


def _many_colours(count: int) -> Floats:
    if count <= len(PATTERN_COLOURS):
        return pattern_colours(count)
    return np.asarray(
        matplotlib.colormaps["turbo"](np.arange(count) * 0.618 % 1 * 0.9 + 0.05)[:, :3]
    )


@lru_cache(2)
def _sprung(count: int, pairs: bytes) -> Floats:
    """Lay a graph out by Fruchterman and Reingold's forces."""
    if count > _MOST_SPRUNG:
        turn = 2 * np.pi * np.arange(count) / count
        return np.asarray(np.c_[np.cos(turn), np.sin(turn)])
    first, second = np.frombuffer(pairs, np.int64).reshape(-1, 2).T
    z = uniform(1, (count, 2)) @ [1, 1j]
    spacing = (max(len(first) / count, 1) / count) ** 0.5
    for heat in np.geomspace(0.3, 0.003, 300 if count < 200 else 60):
        gaps = z[:, None] - z
        force = spacing**2 * (gaps / (gaps.real**2 + gaps.imag**2 + 1e-9)).sum(axis=1) - (
            z - z.mean()
        )
        pull = (z[first] - z[second]) * np.abs(z[first] - z[second]) / spacing
        np.add.at(force, np.r_[first, second], np.r_[-pull, pull])
        z += force * np.minimum(heat / (np.abs(force) + 1e-12), 1)
    return np.asarray(np.c_[z.real, z.imag])
