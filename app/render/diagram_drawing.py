"""Drawing a diagram's flat views and its tetrahedron onto matplotlib axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Polygon

from hopscape.app.render.colours import INK, legible, mix
from hopscape.app.render.flat import (
    FADES,
    NEAR_CUT,
    Label,
    corner_labels,
    plane_points,
    side_labels,
    theory_lines,
)
from hopscape.app.render.solid import LINE_STYLES, Camera, Look, Scene
from hopscape.app.render.words import OUTCOMES, POINT_NAMES, alpha_symbol
from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.phases import DOUBTS, Point
from hopscape.engine.diagram.sections import Flat
from hopscape.engine.diagram.simplex import onto_simplex
from hopscape.engine.diagram.volume import Volume

_HATCHES = ("...", "////", "")
_NODES = 241


def draw_flat(
    axes: Axes,
    volume: Volume,
    flat: Flat,
    colours: Floats,
    look: Look,
    point: Point,
    theory: Volume | None,
    tick_spacing: float = 0.12,
) -> set[str]:
    """Draw a cut, triangle or line. Return the keys of `add_legend` that it needs."""
    low, high = flat.outline.min(axis=0), flat.outline.max(axis=0)
    points = plane_points(low, high, (_NODES, _NODES))
    channels = volume.channels(onto_simplex(flat.barycentric(points))).astype(float)
    scores, inside = channels[..., : len(colours)], flat.inside(points)
    outline = Polygon(flat.outline, fill=False, ec=INK, lw=0.9, zorder=5, clip_on=False)
    axes.add_patch(outline)
    x, y, used = points[..., 0], points[..., 1], set()
    artists = []
    for k in np.unique(scores.argmax(axis=-1)):
        ahead = scores[..., k] - np.delete(scores, k, axis=-1).max(axis=-1)
        artists.append(axes.contourf(x, y, ahead, [0, 1e9], colors=[colours[k]]))
        if ahead.min() < 0:
            artists.append(axes.contour(x, y, ahead, [0], colors=INK, linewidths=0.7, zorder=3))
    margins, graver = volume.source.margins(channels), np.ones(x.shape)
    for index, doubt in enumerate(DOUBTS):
        depth = np.minimum(-margins[..., index], graver)
        graver = np.minimum(graver, margins[..., index])
        if (depth[inside] > 0).any():
            used.add(doubt)
            veil = [(1, 1, 1, FADES[index])]
            artists.append(
                axes.contourf(x, y, depth, [0, 1e9], colors=veil, hatches=[_HATCHES[index]])
            )
    for artist in artists:
        artist.set_clip_path(outline)
    if look.theory and theory:
        used.add("theory")
        for line in theory_lines(theory, flat):
            axes.plot(*line.T, color=INK, lw=0.9, ls=(0, (4, 3)), zorder=4)
    if look.samples and isinstance(source := volume.source, Diagram):
        places, off = flat.project(source.alphas)
        near = (off < NEAR_CUT) & flat.inside(places)
        used.add("samples")
        axes.scatter(
            places[near, 0],
            places[near, 1],
            s=9,
            c=colours[source.labels[near]],
            ec=INK,
            lw=0.4,
            zorder=6,
        )
    if look.point and point.alpha is not None:
        place, off = flat.project(point.alpha)
        if off < NEAR_CUT / 2:
            used.add(point.kind)
            axes.plot(*place, zorder=7, **_star())
    _letter_flat(axes, flat, volume.source.patterns.names, tick_spacing * (high - low).max())
    margin = 0.03 * (high - low).max()
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set_aspect("equal")
    axes.set_axis_off()
    return used


def draw_scene(
    axes: Axes, scene: Scene, camera: Camera, names: Sequence[str], colours: Floats, dots: Floats
) -> None:
    """Draw a scene from far to near. `dots` has the colour of each of its dots."""
    view = camera.axes.T
    corners, fills = scene.triangles @ view, scene.lit(camera).mean(axis=1)
    opaque = fills[:, 3] == 1
    shapes = list(corners[..., :2])
    # An outline in the fill's own colour hides the seams between opaque triangles.
    rows = [np.c_[corners[..., 2].mean(axis=1), fills, fills * opaque[:, None], 0.35 * opaque]]

    def add(outlines: Floats, depths: Floats, fill: Any, edge: Any, width: float) -> None:
        shapes.extend(outlines)
        look = np.c_[np.zeros((len(depths), 4)) + fill, np.tile([*edge, width], (len(depths), 1))]
        rows.append(np.c_[depths, look])

    for role, segments in scene.lines.items():
        opacity, width = LINE_STYLES[role]
        ends = segments @ view
        edge = (*mix(1.0, to_rgba(INK)[:3], opacity), 1)
        add(ends[..., :2], ends[..., 2].mean(axis=1) + 0.022, 0, edge, 0.6 * width)
    turn = np.linspace(0, 2 * np.pi, 10, endpoint=False)
    centres = scene.dots @ view
    discs = centres[:, None, :2] + 0.006 * np.c_[np.cos(turn), np.sin(turn)]
    add(discs, centres[:, 2], np.c_[dots, np.ones(len(dots))], to_rgba(INK), 0.25)
    table = np.concatenate(rows)
    order = np.argsort(table[:, 0], kind="stable")
    table = table[order]
    axes.add_collection(
        PolyCollection(
            [shapes[i] for i in order],
            facecolors=table[:, 1:5],
            edgecolors=table[:, 5:9],
            linewidths=table[:, 9],
            joinstyle="round",
            clip_on=False,
        )
    )
    if scene.point is not None:
        axes.plot(*(scene.point @ view)[:2], **_star())
    inks = legible(colours)
    for place, k in scene.labels:
        x, y, _ = place @ view
        side = int(np.digitize(x, [-0.35, 0.35])) if len(names[k]) > 3 else 1
        box = {"fc": (1, 1, 1, 0.85), "ec": "none", "boxstyle": "round,pad=0.15"}
        axes.text(
            x - 0.04 * (side - 1),
            y,
            names[k],
            c=inks[k],
            weight="bold",
            size="large",
            ha=("right", "center", "left")[side],
            va="center",
            bbox=box,
        )
    axes.set_aspect("equal")
    axes.set_axis_off()


def add_legend(figure: Figure, names: Sequence[str], colours: Floats, used: set[str]) -> None:
    """Explain the colours, and those of DOUBTS, "theory" and the point's kinds that are `used`."""
    entries: list[tuple[Any, str]] = [
        (Patch(fc=colour, ec=INK, lw=0.4), f"{name} ({alpha_symbol(k)})")
        for k, (colour, name) in enumerate(zip(colours, names, strict=True))
    ]
    for doubt, fade, hatch in zip(DOUBTS, FADES, _HATCHES, strict=True):
        if doubt in used:
            pale = mix(colours[0], 1, fade)
            entries.append(
                (
                    Patch(fc=pale, ec=INK, lw=0.4, hatch=hatch),
                    "pale: " * (not hatch) + OUTCOMES[doubt],
                )
            )
    if "faded" in used:
        entries.append(
            (Patch(fc=mix(colours[0], 1, FADES[2]), ec=INK, lw=0.4), "pale: no pattern recalled")
        )
    if "samples" in used:
        entries.append((Line2D([], [], marker="o", ms=3, mfc="w", mec=INK, ls=""), "sample"))
    if "triple" in used:
        entries.append((Line2D([], [], color=INK, lw=1.4), "triple line"))
    if "theory" in used:
        entries.append((Line2D([], [], color=INK, lw=0.9, ls=(0, (4, 3))), "T = 0 theory"))
    entries += [
        (Line2D([], [], **_star()), name) for kind, name in POINT_NAMES.items() if kind in used
    ]
    add_legend_rows(figure, entries, len(names))


def add_legend_rows(figure: Figure, entries: list[tuple[Any, str]], named: int) -> None:
    """Wrap (handle, text) entries under a figure, with a new row after the first `named`."""
    # A legend a row, since one legend would align its entries in ragged columns.
    em = rcParams["font.size"] / 72
    rows: list[list[tuple[Any, str]]] = []
    room = 0.0
    for number, entry in enumerate(entries):
        width = em * (3.4 + 0.56 * len(entry[1]))
        if width > room or (number == named and len(entries) > number + 1):
            rows.append([])
            room = figure.get_figwidth()
        rows[-1].append(entry)
        room -= width
    line = 1.6 * em / figure.get_figheight()
    for number, row in enumerate(reversed(rows)):
        style: Any = {"handlelength": 1.4, "columnspacing": 1.2, "borderaxespad": 0}
        anchor = (0.5, number * line)
        handles, texts = zip(*row, strict=True)
        figure.legend(
            handles, texts, loc="lower center", bbox_to_anchor=anchor, ncols=len(row), **style
        )
    if engine := figure.get_layout_engine():
        taken = (len(rows) + 0.3) * line
        engine.set(rect=(0, taken, 1, 1 - taken))  # type: ignore[call-arg]


def _star() -> Any:
    em = rcParams["font.size"]
    return {"marker": "*", "ms": 1.2 * em, "mfc": "white", "mec": INK, "mew": 0.09 * em, "ls": ""}


def _letter_flat(axes: Axes, flat: Flat, names: tuple[str, ...], spacing: float) -> None:
    def write(label: Label, offset: float, **style: Any) -> None:
        across, up = (np.digitize(label.outward, [-0.35, 0.35])).tolist()
        axes.annotate(
            label.text,
            tuple(label.place),
            tuple(label.outward * offset),
            textcoords="offset fontsize",
            ha=("right", "center", "left")[across],
            va=("top", "center", "bottom")[up],
            **style,
        )

    ticks, titles = side_labels(flat, spacing)
    length = 0.012 * np.ptp(flat.outline, axis=0).max()
    marks = [(tick.place, tick.place + length * tick.outward) for tick in ticks]
    axes.add_collection(LineCollection(marks, colors=INK, linewidths=0.7, clip_on=False))
    for tick in ticks:
        write(tick, 0.75, size="small")
    for title in titles:
        write(title, 2 + 1.2 * abs(title.outward[0]), size="medium")
    for corner in corner_labels(flat, names):
        write(corner, 1.2, size="large", weight="bold")
