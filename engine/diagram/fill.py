"""Two ways from scattered samples to values at every α."""

import numpy as np
import scipy

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.simplex import tangent_basis

# Chosen against fresh full-length runs on seven pattern sets; the error is flat around it.
# With fewer patterns the samples lie closer together, and need less.
_SMOOTHING = {2: 2e-5, 3: 2e-4, 4: 7e-4}
_ROUGH_SMOOTHING = 1e-4
_SHARE_FLOOR = 0.01
_MAX_CENTRES = 2000
_VOXELS = {2: 400, 3: 160, 4: 48}


def from_shares(shares: Floats) -> Floats:
    """Return scores to interpolate: shares saturate away from a wall, their logarithms less so."""
    return np.log(shares + _SHARE_FLOOR)


def to_shares(scores: Array) -> Array:
    """Undo `from_shares`."""
    return np.asarray((np.exp(scores) - _SHARE_FLOOR).clip(min=1e-9))


class SmoothFill:
    """A cubic smoothing spline through continuous values, (n, C), at weights (n, K)."""

    def __init__(self, alphas: Floats, values: Floats, rough: bool) -> None:
        self._basis = tangent_basis(alphas.shape[1])
        points, values, counts = _pooled(alphas @ self._basis, values)
        smoothing = min(_SMOOTHING[min(alphas.shape[1], 4)], _ROUGH_SMOOTHING if rough else np.inf)
        self._spline = scipy.interpolate.RBFInterpolator(
            points, values, kernel="cubic", degree=1, smoothing=smoothing / counts
        )

    def __call__(self, alphas: Floats) -> Floats:
        return np.asarray(self._spline(alphas @ self._basis))


class MajorityFill:
    """The thesis's fill: empty voxels take their neighbours' commonest label until none is left.

    Calling it gives (n, K) votes, interpolated between the voxels.
    """

    def __init__(self, alphas: Floats, labels: Array) -> None:
        count = alphas.shape[1]
        self._side = _VOXELS[count]
        votes = np.zeros((count, *[self._side + 1] * (count - 1)), np.float32)
        np.add.at(votes, (labels, *np.rint(alphas[:, :-1].T * self._side).astype(int)), 1)
        # Ties go by a fixed scatter, so that no pattern is favoured.
        scatter = np.random.default_rng(0).random(votes.shape, np.float32) / 4
        colours = np.arange(count).reshape(-1, *[1] * (count - 1))
        inside = np.indices(votes.shape[1:]).sum(axis=0) <= self._side + 2 * count
        self._filled = np.zeros_like(votes)
        while (empty := ~self._filled.any(axis=0) & inside).any():
            self._filled += (empty & (votes.max(axis=0) > 0.5)) * (
                (votes + scatter).argmax(axis=0) == colours
            )
            box = (1, *[3] * (count - 1))
            votes = scipy.ndimage.uniform_filter(self._filled, box, mode="constant") * np.prod(box)

    def __call__(self, alphas: Floats) -> Floats:
        where = alphas[:, :-1].T * self._side
        return np.column_stack(
            [
                scipy.ndimage.map_coordinates(one, where, order=1, mode="nearest")
                for one in self._filled
            ]
        ).astype(float)


def _pooled(points: Floats, values: Floats) -> tuple[Floats, Floats, Floats]:
    """Average the samples in small boxes, until few enough are left for a dense solve."""
    groups, box = np.arange(len(points)), 0.002
    while groups.max() >= _MAX_CENTRES:
        groups = np.unique(np.floor(points / box), axis=0, return_inverse=True)[1]
        box *= 1.25
    both = np.c_[points, values]
    counts, sums = np.bincount(groups).astype(float), np.zeros((groups.max() + 1, both.shape[1]))
    np.add.at(sums, groups, both)
    means = sums / counts[:, None]
    return means[:, : points.shape[1]], means[:, points.shape[1] :], counts
