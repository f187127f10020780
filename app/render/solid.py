"""The tetrahedron as coloured triangles, lines and labels, for the window and for figures alike."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import NamedTuple

import numpy as np

from hopscape.app.render.colours import mix
from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.diagram.sections import Cut, Flat
from hopscape.engine.diagram.simplex import TETRAHEDRON
from hopscape.engine.diagram.surfaces import CHANNELS, NORMAL, WEIGHTS, Regions, clip, without
from hopscape.engine.errors import choice

OPENINGS = ("cut", "cutaway", "whole")
FINISHES = ("solid", "translucent", "hidden")
# The opacity and the width in pixels of each role of line.
LINE_STYLES = {
    "hull": (0.6, 1.2),
    "cut": (1.0, 1.3),
    "edge": (0.6, 1.0),
    "triple": (1.0, 2.2),
    "theory": (1.0, 1.6),
}
_FADE = 0.55  # towards white, where no pattern is recalled
_GHOST = 0.13
_OPACITY = {"solid": 1.0, "translucent": 0.24}
_PIECES = 96  # long lines are divided, so that figures can sort them among the triangles


class Camera(NamedTuple):
    """Degrees round the vertical axis, and above the horizontal. The view is orthographic."""

    azimuth: float = 46.0
    elevation: float = 24.0

    @property
    def axes(self) -> Floats:
        """Rows: to the right, up, and towards the viewer."""
        (sin_a, sin_e), (cos_a, cos_e) = np.sin(np.radians(self)), np.cos(np.radians(self))
        right, towards = [cos_a, sin_a, 0], [sin_a * cos_e, -cos_a * cos_e, sin_e]
        return np.array([right, np.cross(towards, right), towards])


@dataclass(frozen=True)
class Look:
    """What is shown of a tetrahedral diagram.

    Attributes
    ----------
    opening
        "cut": capped at the cut. "cutaway": the nearest edge is notched down to the point.
        "whole": nothing is removed.
    finishes
        "solid", "translucent" or "hidden" for each pattern; solid where missing.
    explode
        How far the regions are drawn apart, from 0 to 1.
    samples, walls, lines, point, theory
        The raw samples; the walls as sheets; triple lines; the equal-score point; the T = 0 edges.
    """

    opening: str = "cut"
    finishes: tuple[str, ...] = ()
    explode: float = 0.0
    samples: bool = False
    walls: bool = False
    lines: bool = True
    point: bool = True
    theory: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "opening", choice("opening", self.opening, OPENINGS))
        finishes = tuple(choice("finish", one, FINISHES) for one in self.finishes)
        object.__setattr__(self, "finishes", finishes)

    def finish(self, pattern: int) -> str:
        return self.finishes[pattern] if pattern < len(self.finishes) else "solid"


@dataclass
class Scene:
    """Everything in space. Lines are (n, 2, 3) segments by their role in LINE_STYLES."""

    triangles: Floats
    normals: Floats
    tints: Floats
    lines: dict[str, Floats]
    labels: list[tuple[Floats, int]]
    point: Floats | None = None
    dots: Floats = field(default_factory=lambda: np.empty((0, 3)))
    dot_samples: Array = field(default_factory=lambda: np.empty(0, int))

    def lit(self, camera: Camera) -> Floats:
        """Return (n, 3, 4) colours, lit from over the viewer's left shoulder."""
        light = np.array([-0.35, 0.55, 0.76]) @ camera.axes
        colours = self.tints.copy()
        colours[..., :3] *= 0.68 + 0.36 * np.abs(self.normals @ light)[..., None]
        return colours.clip(0, 1)


def removed_part(look: Look, cut: Cut, point: Floats | None, camera: Camera) -> list[Cut]:
    """Return the cuts above all of which the solid is taken away, on the viewer's side."""
    if look.opening == "cut":
        return [cut if cut.normal @ camera.axes[2] >= 0 else cut.reversed()]
    if look.opening == "whole":
        return []
    # A notch in the nearest edge, down to the point: its two faces show all four phases.
    centre = np.full(4, 0.25) if point is None else point
    nearest = np.argsort(TETRAHEDRON @ camera.axes[2])[2:]
    return [Cut.of_corners([corner]).through(centre) for corner in nearest]


def build_scene(
    regions: Regions,
    look: Look,
    colours: Floats,
    removed: list[Cut],
    cut: Cut | None = None,
    point: Floats | None = None,
    theory: Regions | None = None,
) -> Scene:
    """Assemble a scene. `point` is barycentric, and `cut` is outlined if it is given."""
    section, source = regions.volume.section, regions.volume.source
    shifts = np.zeros((len(colours), 3))
    for k, faces in regions.faces.items():
        if look.explode and len(faces):
            away = faces[..., WEIGHTS].mean(axis=(0, 1)) @ TETRAHEDRON
            shifts[k] = 0.2 * look.explode * away / max(float(np.linalg.norm(away)), 0.05)
    caps = regions.caps(removed) if removed else {}
    parts = [(np.empty((0, 3, 3)), np.empty((0, 3, 3)), np.empty((0, 3, 4)))]

    def add(mesh: Array, colour: Floats, opacity: float, shift: Floats, doubts: int = 3) -> None:
        margins = source.margins(mesh[..., CHANNELS])[..., :doubts].min(axis=-1)
        for part, fade in ((clip(mesh, margins), 0), (clip(mesh, -margins), _FADE)):
            tints = np.tile([*mix(colour, 1, fade), opacity], (len(part), 3, 1))
            parts.append((part[..., WEIGHTS] @ TETRAHEDRON + shift, part[..., NORMAL], tints))

    for k in regions.present:
        if (finish := look.finish(k)) != "hidden":
            add(without(regions.faces[k], removed), colours[k], _OPACITY[finish], shifts[k])
            if look.opening == "cut" and not look.explode:  # a ghost of what is cut off
                ghost = without(regions.faces[k], [removed[0].reversed()])
                add(ghost, colours[k], _GHOST, shifts[k])
            if caps:  # a notch lies in shadow, or it would look like the faces that it parallels
                add(
                    caps[k],
                    colours[k] * (1 if len(removed) == 1 else 0.74),
                    _OPACITY[finish],
                    shifts[k],
                )
    for pair, whole in regions.walls.items():
        solid = [k for k in pair if look.finish(k) == "solid"]
        shown = [k for k in pair if look.finish(k) != "hidden"]
        if len(solid) == 2 and not look.explode:
            continue
        # Every wall is a tie, so only the graver doubts fade it.
        wall = without(whole, removed)
        for k in shown if look.explode else solid:
            add(wall, colours[k], _OPACITY[look.finish(k)], shifts[k], doubts=2)
        if (look.walls or shown) and not solid and not look.explode:
            blend = colours[list(pair)].mean(axis=0)
            add(wall, blend, 1 if look.walls else _OPACITY["translucent"], shifts[0], doubts=2)

    triangles, normals, tints = (np.concatenate(column) for column in zip(*parts, strict=True))
    labels = [(1.14 * TETRAHEDRON[i] + shifts[k], k) for i, k in enumerate(section.chosen)]
    scene = Scene(triangles, normals, tints, {}, labels)
    if not look.explode:
        scene.lines = _lines(regions, look, caps, cut, theory, removed)
        if len(removed) > 1:
            scene.lines["cut"] = regions.rims(caps, removed) @ TETRAHEDRON
        scene.point = point @ TETRAHEDRON if look.point and point is not None else None
    if look.samples and isinstance(source, Diagram):
        scene.dot_samples = np.flatnonzero(section.distance(source.alphas) < 0.08)
        scene.dots = section.barycentric(source.alphas[scene.dot_samples]) @ TETRAHEDRON
        scene.dots += shifts[source.labels[scene.dot_samples]]
    return scene


def _lines(
    regions: Regions,
    look: Look,
    caps: dict[int, Array],
    cut: Cut | None,
    theory: Regions | None,
    removed: list[Cut],
) -> dict[str, Floats]:
    lines = {"hull": _divided(np.eye(4)[list(combinations(range(4), 2))])}
    if cut:
        ring = Flat(regions.volume.section, cut).vertices
        lines["cut"] = _divided(np.stack([ring, np.roll(ring, -1, axis=0)], axis=1))
    if look.lines:
        lines["edge"] = np.concatenate([regions.face_lines, regions.borders(caps)])
        lines["triple"] = regions.triple_lines
    if look.theory and theory:
        edges = np.concatenate([theory.face_lines, theory.triple_lines])
        middles = edges.mean(axis=1) @ TETRAHEDRON
        lines["theory"] = edges[(middles @ [0.7, 0.9, 1.3]) // 0.025 % 2 == 0]  # dashed
    if look.opening == "cutaway":
        for role in lines.keys() - {"cut"}:
            heights = [each.height(lines[role].mean(axis=1)) for each in removed]
            lines[role] = lines[role][np.min(heights, axis=0) < 1e-6]
    return {role: segments @ TETRAHEDRON for role, segments in lines.items()}


def _divided(segments: Floats) -> Floats:
    points = np.linspace(segments[:, 0], segments[:, 1], _PIECES + 1)
    return np.stack([points[:-1], points[1:]], axis=2).reshape(-1, 2, 4)
