"""The regions of a tetrahedral diagram as triangles, with exact edges where they meet.

A mesh is an array (triangles, 3, attributes). Each vertex has four barycentric weights, a normal in
space, and the diagram's channels. All of these are linear within a triangle, so one clipping
function trims a mesh to the tetrahedron, to a cut and to the part that a pattern wins.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import combinations

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.sections import Cut, Flat
from hopscape.engine.diagram.simplex import TETRAHEDRON
from hopscape.engine.diagram.volume import Volume

WEIGHTS, NORMAL, CHANNELS = slice(0, 4), slice(4, 7), slice(7, None)
_DIVISIONS = 28
_ON_EDGE = 2e-6


class Regions:
    """The surfaces of all regions of a volume.

    Attributes
    ----------
    faces
        For each pattern, its part of the tetrahedron's four faces.
    walls
        For each pair j < k that meet, the wall between them.
    triple_lines, face_lines
        Segments (n, 2, 4), barycentric: where three regions meet, and where walls meet the faces.
    """

    def __init__(self, volume: Volume) -> None:
        self.volume = volume
        self._count = len(volume.source.patterns)
        self._scores = volume.values[: self._count]
        self.present = np.unique(self._scores[:, volume.valid].argmax(axis=0)).tolist()
        sides = [(np.delete(np.eye(4), k, axis=0), -TETRAHEDRON[k]) for k in range(4)]
        self.faces = self._split(np.concatenate([self._sheet(*side) for side in sides]))
        walls = {pair: self._wall(*pair) for pair in combinations(self.present, 2)}
        self.walls = {pair: wall for pair, wall in walls.items() if len(wall)}
        triple, on_faces = [np.empty((0, 2, 4))], [np.empty((0, 2, 4))]
        for (j, k), wall in self.walls.items():
            triple += [_edges(wall, _ahead(wall, j, third)) for third in self.present if third > k]
            on_faces += [_edges(wall, wall[..., corner]) for corner in range(4)]
        self.triple_lines, self.face_lines = np.concatenate(triple), np.concatenate(on_faces)

    def caps(self, removed: Sequence[Cut]) -> dict[int, Array]:
        """Return, for each pattern, what is laid bare by removing all that is above every cut."""
        sheets = []
        for cut in removed:
            sheet = self._sheet(Flat(self.volume.section, cut).vertices, cut.normal)
            for other in removed:
                if other is not cut:
                    sheet = clip(sheet, other.height(sheet[..., WEIGHTS]))
            sheets.append(sheet)
        return self._split(np.concatenate(sheets))

    def closed(self, pattern: int) -> Array:
        """Return one region's whole surface, with each triangle wound to face outwards."""
        parts = [self.faces[pattern]]
        for pair, wall in self.walls.items():
            if pattern in pair:
                parts.append(wall.copy())
                parts[-1][..., NORMAL] *= 1 if pattern == pair[0] else -1
        mesh = np.concatenate(parts)
        a, b, c = np.moveaxis(mesh[..., WEIGHTS] @ TETRAHEDRON, 1, 0)
        inward = (np.cross(b - a, c - a) * mesh[..., NORMAL].sum(axis=1)).sum(axis=1) < 0
        mesh[inward] = mesh[inward, ::-1]
        return mesh

    def borders(self, parts: dict[int, Array]) -> Floats:
        """Return the segments along which the patterns' `parts` of one sheet meet."""
        pairs = combinations(parts, 2)
        lines = [_edges(parts[j], _ahead(parts[j], j, k)) for j, k in pairs]
        return np.concatenate([np.empty((0, 2, 4)), *lines])

    def rims(self, caps: dict[int, Array], removed: Sequence[Cut]) -> Floats:
        """Return the segments that outline `caps`: on the faces, and between two of the cuts."""
        mesh = np.concatenate(list(caps.values()))
        heights = np.abs([cut.height(mesh[..., WEIGHTS]) for cut in removed])
        lines = [_edges(mesh, mesh[..., corner]) for corner in range(4)]
        lines += [_edges(mesh, one + other) for one, other in combinations(heights, 2)]
        return np.concatenate(lines)

    def _sheet(self, polygon: Floats, normal: Floats) -> Array:
        """Return a finely divided flat polygon."""
        fan = np.array([polygon[[0, i, i + 1]] for i in range(1, len(polygon) - 1)])
        nodes, triangles = _divided_triangle()
        points = nodes @ fan
        normals = np.broadcast_to(normal / np.linalg.norm(normal), (*points.shape[:-1], 3))
        vertices = np.concatenate([points, normals, self.volume.channels(points)], axis=-1)
        return np.concatenate(vertices[:, triangles])

    def _split(self, mesh: Array) -> dict[int, Array]:
        return {k: self._won(mesh, k, self.present) for k in self.present}

    @staticmethod
    def _won(mesh: Array, pattern: int, rivals: Iterable[int]) -> Array:
        for rival in rivals:
            if rival != pattern:
                mesh = clip(mesh, _ahead(mesh, pattern, rival))
        return mesh

    def _wall(self, j: int, k: int) -> Array:
        from skimage.measure import marching_cubes

        volume = self.volume
        difference = self._scores[j] - self._scores[k]
        if not difference[volume.valid].min() < 0 < difference[volume.valid].max():
            return np.empty((0, 3, 0))
        try:  # the mask is read at each cube's far corner, so a cube is used only if all valid
            nodes, triangles, _, _ = marching_cubes(difference, 0, mask=volume.valid)
        except RuntimeError:  # no surface within the mask
            return np.empty((0, 3, 0))
        first = nodes.astype(float) / volume.side
        points = np.c_[first, 1 - first.sum(axis=1)]
        # The normal, from j to k, is the slope of their difference; in space it follows from b.
        nudges = 0.5 / volume.side * (np.eye(4) - 0.25)
        around = volume.channels(points[:, None, None] + np.stack([nudges, -nudges]))
        slopes = np.diff(around[..., j] - around[..., k], axis=1)[:, 0] @ TETRAHEDRON
        normals = slopes / np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), 1e-30)
        mesh = np.c_[points, normals, volume.channels(points)][triangles]
        return self._won(clip(mesh, mesh[..., 3]), j, set(self.present) - {k})


def clip(mesh: Array, values: Array) -> Array:
    """Return the part of a mesh in which `values` (triangles, 3), taken as linear, are ≥ 0."""
    kept = values >= 0
    count = kept.sum(axis=1)
    parts = [mesh[count == 3]]
    for inside in (1, 2):
        chosen = np.flatnonzero(count == inside)[:, None]
        # Turn each triangle so that the vertex alone on its side comes first.
        order = ((kept[chosen[:, 0]] == (inside == 1)).argmax(axis=1)[:, None] + np.arange(3)) % 3
        (a, b, c), (u, v, w) = mesh[chosen, order].swapaxes(0, 1), values[chosen, order].T
        ab, ac = a + (u / (u - v))[:, None] * (b - a), a + (u / (u - w))[:, None] * (c - a)
        pieces = [(a, ab, ac)] if inside == 1 else [(ab, b, c), (ab, c, ac)]
        parts += [np.stack(piece, axis=1) for piece in pieces]
    return np.concatenate(parts)


def without(mesh: Array, removed: Sequence[Cut]) -> Array:
    """Return what is left of a mesh when all that lies above every cut is removed."""
    if not removed:
        return mesh
    parts = []
    for cut in removed:
        heights = cut.height(mesh[..., WEIGHTS])
        parts.append(clip(mesh, -heights))
        mesh = clip(mesh, heights)
    return np.concatenate(parts)


def _ahead(mesh: Array, pattern: int, rival: int) -> Array:
    return np.asarray(mesh[..., CHANNELS.start + pattern] - mesh[..., CHANNELS.start + rival])


def _edges(mesh: Array, values: Array) -> Floats:
    """Return the edges of a mesh along which `values` vanish."""
    on = np.abs(values) < _ON_EDGE
    two = on.sum(axis=1) == 2
    return np.asarray(mesh[two][on[two]][:, WEIGHTS].reshape(-1, 2, 4))


@cache
def _divided_triangle() -> tuple[Floats, Array]:
    """Return the barycentric nodes of an evenly divided triangle, and its small triangles."""
    n = _DIVISIONS
    nodes = [(i, j) for i in range(n + 1) for j in range(n + 1 - i)]
    index = {node: number for number, node in enumerate(nodes)}
    upward = [((i, j), (i + 1, j), (i, j + 1)) for i, j in nodes if i + j < n]
    downward = [((i + 1, j), (i + 1, j + 1), (i, j + 1)) for i, j in nodes if i + j < n - 1]
    triangles = [[index[node] for node in triangle] for triangle in upward + downward]
    return np.array([(n - i - j, i, j) for i, j in nodes]) / n, np.array(triangles)
