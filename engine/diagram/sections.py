"""Parts of the simplex that can be drawn: a section of up to four patterns, and flat cuts of it.

Inside a section, points are barycentric weights b over its corners, and α = b @ corners.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.simplex import TETRAHEDRON
from hopscape.engine.errors import InputError

_STRIP_HEIGHT = 0.16  # two patterns give a line, which is drawn as a strip


@dataclass(frozen=True)
class Section:
    """The weights of the `chosen` patterns vary; the others are `held` (zero for the chosen)."""

    chosen: tuple[int, ...]
    held: tuple[float, ...]

    @classmethod
    def of(
        cls, count: int, chosen: Sequence[int] | None = None, alpha: ArrayLike | None = None
    ) -> "Section":
        """Return the whole simplex for up to four patterns; else a section through `alpha`."""
        if count <= 4:
            return cls(tuple(range(count)), (0.0,) * count)
        picked = tuple(range(4) if chosen is None else chosen)
        if len(picked) != 4 or len(set(picked) & set(range(count))) != 4:
            raise InputError("A section shows exactly four different patterns.")
        held = np.full(count, 1 / count) if alpha is None else np.array(alpha, float)
        held[list(picked)] = 0
        if held.sum() > 0.99:
            raise InputError("The held weights leave nothing for the four chosen patterns.")
        return cls(picked, tuple(held.tolist()))

    @property
    def free(self) -> float:
        """The weight that the chosen patterns share."""
        return 1 - sum(self.held)

    @cached_property
    def corners(self) -> Floats:
        return np.asarray(self.held + self.free * np.eye(len(self.held))[list(self.chosen)])

    def barycentric(self, alphas: Array) -> Floats:
        """Return b for weights, ignoring how far they are from the held ones."""
        part = alphas[..., list(self.chosen)]
        total = part.sum(axis=-1, keepdims=True)
        shares = np.where(total > 1e-12, part / np.maximum(total, 1e-12), 1 / part.shape[-1])
        return np.asarray(shares)

    def locate(self, alpha: Floats | None) -> Floats | None:
        """Return b for one α that lies in the section, and None for any other."""
        inside = alpha is not None and self.distance(alpha) < 0.02
        return self.barycentric(alpha) if inside and alpha is not None else None

    def distance(self, alphas: Array) -> Floats:
        """Return how far weights lie from the section."""
        return np.asarray(np.linalg.norm(self.barycentric(alphas) @ self.corners - alphas, axis=-1))


@dataclass(frozen=True)
class Cut:
    """The plane weights · b = level in a tetrahedron. The weights run from 0 to 1."""

    weights: tuple[float, ...] = (0.0, 0.0, 0.0, 1.0)
    level: float = 0.25

    @classmethod
    def of_corners(cls, corners: Sequence[int], level: float = 0.25) -> "Cut":
        """One corner gives a cut at constant b_k; two, a cut parallel to two opposite edges."""
        return cls(tuple(float(k in corners) for k in range(4)), level)

    @classmethod
    def facing(cls, normal: Array, point: Array) -> "Cut":
        """Return the plane with a normal in space, through the barycentric `point`."""
        heights = TETRAHEDRON @ normal
        return cls(tuple(((heights - heights.min()) / np.ptp(heights)).tolist())).through(point)

    @property
    def corners(self) -> tuple[int, ...] | None:
        """The argument of `of_corners` that gives this direction; None for a tilted cut."""
        plain = set(self.weights) == {0, 1}
        return tuple(k for k in range(4) if self.weights[k]) if plain else None

    @property
    def normal(self) -> Floats:
        """The unit vector in space along which the level rises."""
        direction = np.array(self.weights) @ TETRAHEDRON
        return np.asarray(direction / np.linalg.norm(direction))

    def at(self, level: float) -> "Cut":
        return Cut(self.weights, float(level))

    def through(self, point: Array) -> "Cut":
        return self.at(float(np.dot(self.weights, point)))

    def stack(self, count: int) -> list["Cut"]:
        """Return evenly spaced parallel cuts, of which this is one."""
        # The last stretch before a single corner is all one colour, so spend the cuts elsewhere.
        reach = max(0.56, self.level + 0.01) if self.corners and len(self.corners) == 1 else 1
        gap = min(reach, 1) / count
        return [self.at(self.level % gap + gap * index) for index in range(count)]

    def reversed(self) -> "Cut":
        """Return the same plane with its sides swapped."""
        return Cut(tuple(1 - weight for weight in self.weights), 1 - self.level)

    def height(self, points: Array) -> Floats:
        """Return how far above the cut barycentric points lie."""
        return np.asarray(points @ np.array(self.weights) - self.level)

    def polygon(self) -> Floats:
        """Return the barycentric corners of the cut, in no order."""
        # At a tip the cut has no extent, and on a face its corners repeat; keep just inside.
        heights = np.array(self.weights) - np.clip(self.level, 1e-7, 0.995) + 1e-12
        eye = np.eye(4)
        return np.array(
            [
                (heights[j] * eye[i] - heights[i] * eye[j]) / (heights[j] - heights[i])
                for i, j in combinations(range(4), 2)
                if heights[i] * heights[j] < 0
            ]
        )


class Flat:
    """A flat view: a cut of a tetrahedron, a whole triangle, or a line drawn as a strip.

    Attributes
    ----------
    outline
        The corners (n, 2) in the plane, anticlockwise, on the scale of unit edges.
    vertices
        The same corners as barycentric weights.
    """

    def __init__(self, section: Section, cut: Cut) -> None:
        self.section, self.cut, size = section, cut, len(section.chosen)
        if size == 2:
            self.vertices = np.eye(2)[[0, 1, 1, 0]]
            self.outline = np.array([[0, 0], [1, 0], [1, _STRIP_HEIGHT], [0, _STRIP_HEIGHT]])
            self._to_plane = np.array([[0, _STRIP_HEIGHT / 2], [1, _STRIP_HEIGHT / 2]])
        else:
            normal = cut.normal if size == 4 else np.array([0.0, 0, 1])
            up = np.array([0.0, 0, 1] if abs(normal[2]) < 0.999 else [0.0, 1, 0])
            up = (up - (up @ normal) * normal) / np.sqrt(1 - (up @ normal) ** 2)
            self._to_plane = TETRAHEDRON[:size] @ np.c_[np.cross(up, normal), up]
            vertices = cut.polygon() if size == 4 else np.eye(3)
            spokes = (vertices - vertices.mean(axis=0)) @ self._to_plane
            self.vertices = vertices[np.argsort(np.arctan2(spokes[:, 1], spokes[:, 0]))]
            self.outline = self.vertices @ self._to_plane
        homogeneous = np.c_[self.outline, np.ones(len(self.outline))]
        self._from_plane = np.linalg.lstsq(homogeneous, self.vertices)[0]

    def barycentric(self, points: ArrayLike) -> Floats:
        """Return b at points (..., 2) of the plane; some is negative outside the outline."""
        return np.asarray(np.asarray(points) @ self._from_plane[:2] + self._from_plane[2])

    def inside(self, points: Array) -> Array:
        """Return which points of the plane lie within the outline."""
        within = (self.barycentric(points) >= -1e-9).all(axis=-1)
        strip = len(self.section.chosen) == 2
        return np.asarray(within & (not strip or abs(points[..., 1] / _STRIP_HEIGHT - 0.5) <= 0.5))

    def alpha_at(self, point: ArrayLike) -> Floats:
        """Return the weights at one point of the plane, or at the nearest one in the outline."""
        xy = np.asarray(point, float)
        if not self.inside(xy):
            starts, sides = self.outline, np.roll(self.outline, -1, axis=0) - self.outline
            along = (((xy - starts) * sides).sum(axis=1) / (sides**2).sum(axis=1)).clip(0, 1)
            feet = starts + along[:, None] * sides
            xy = feet[np.linalg.norm(feet - xy, axis=1).argmin()]
        weights = self.barycentric(xy).clip(min=0)
        return np.asarray(weights / weights.sum() @ self.section.corners)

    def project(self, alphas: Array) -> tuple[Floats, Floats]:
        """Return where weights fall in the plane, and how far off it they lie."""
        points = self.section.barycentric(alphas)
        off = np.abs(self.cut.height(points)) if len(self.section.chosen) == 4 else 0
        return points @ self._to_plane, np.hypot(off, self.section.distance(alphas))

    def place(self, points: Array) -> Floats:
        """Return where barycentric points fall in the plane."""
        return np.asarray(points @ self._to_plane)
