"""A phase diagram sampled on a grid over a section, from which any cut or surface comes quickly."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from hopscape.engine.arrays import Array
from hopscape.engine.diagram.phases import PhaseMap
from hopscape.engine.diagram.sections import Section

_SIDES = {2: 800, 3: 160, 4: 48}


@dataclass(frozen=True, eq=False)
class Volume:
    """`values[c, i, j, ...]` is channel c where the first weights b are (i, j, ...) / `side`.

    The grid reaches a little past the simplex, as far as `valid` is true.
    """

    source: PhaseMap
    section: Section
    values: Array
    valid: Array

    @classmethod
    def of(cls, source: PhaseMap, section: Section, side: int | None = None) -> "Volume":
        corners = len(section.chosen)
        side = side or _SIDES[corners] // source.coarseness
        index = np.moveaxis(np.indices([side + 1] * (corners - 1)), 0, -1)
        valid = index.sum(axis=-1) <= side + corners - 1
        first = index[valid] / side
        channels = source.channels(np.c_[first, 1 - first.sum(axis=1)] @ section.corners)
        values = np.zeros((channels.shape[1], *valid.shape), np.float32)
        values[:, valid] = channels.T
        source.margins(channels[:1])  # so that whatever this needs is computed on this thread
        return cls(source, section, values, valid)

    @property
    def side(self) -> int:
        return len(self.valid) - 1

    def blend(self, other: "Volume", part: float) -> "Volume":
        """Return the diagram `part` of the way to another on the same grid."""
        values = self.values + np.float32(part) * (other.values - self.values)
        return Volume((other if part > 0.5 else self).source, self.section, values, self.valid)

    def channels(self, points: Array) -> Array:
        """Interpolate all channels, (..., C), at barycentric points (..., corners)."""
        where = np.moveaxis(points[..., :-1], -1, 0) * self.side
        planes = [
            scipy.ndimage.map_coordinates(one, where, order=1, mode="nearest")
            for one in self.values
        ]
        return np.stack(planes, axis=-1)


volume_of = lru_cache(16)(Volume.of)
