"""The phase diagram at zero temperature.

Pattern x has energy −(Cα)_x / 2 − |h · mean P_x| per site, and the lowest wins. That is exact among
the stored patterns. Another periodic state may lie lower still; `mixtures` searches for those.
"""

from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.diagram.mixtures import CellEnergy, find_mixtures
from hopscape.engine.diagram.phases import PhaseMap, Point, doubt_fractions, lead, tie_break
from hopscape.engine.diagram.simplex import even_weights, onto_simplex
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.patterns import PatternSet

_EXACT_VOLUMES_UP_TO = 6
_VOLUME_POINTS = 1 << 17


class GroundStates(PhaseMap):
    """The T = 0 diagram of a pattern set, at a given radius and external field."""

    score_name = "energy per site"

    def __init__(self, patterns: PatternSet | ArrayLike, radius: int = 4, field: float = 0.0):
        model = Model(patterns, radius=radius, field=field)
        self.patterns, self.radius, self.field = model.patterns, model.radius, model.field
        self._energy = CellEnergy(self.patterns, self.radius, self.field)
        self._gains = self._energy.gains(self._energy.cells)

    @property
    def matrix(self) -> Floats:
        """C, (K, K): the mean over a cell's sites of Σ_j Q[i] Q[j], with Q = P_x P_k."""
        return self._energy.bonds(self._energy.cells)

    @cached_property
    def mixtures(self) -> Spins:
        """The cells, (M, rows, cols), found to lie lower than every pattern at some α."""
        count = len(self.patterns)
        probes = even_weights(4000, count)
        if count > 1:  # a mixture gains most where patterns tie
            near_walls = np.argsort(lead(probes @ self._gains.T))[:96]
            probes = np.r_[probes[near_walls], probes[:48]]
        if (point := self._solution()) is not None:
            probes = np.r_[probes[:144], np.tile(onto_simplex(point), (16, 1))]
        return find_mixtures(self._energy, probes[:160]).reshape(-1, *self.patterns.cell_shape)

    def channels(self, alphas: Floats) -> Floats:
        """Return minus each pattern's energy, then minus the lowest mixture's."""
        scores = alphas @ self._gains.T
        mixed = self._mixture_gains
        best = (alphas @ mixed.T).max(axis=1) if len(mixed) else scores.min(axis=1) - 1
        return np.asarray(np.c_[scores + self._tie_break, best])

    def margins(self, channels: Array) -> Array:
        margins = np.ones((*channels.shape[:-1], 3), channels.dtype)
        if len(self.mixtures):
            best = np.maximum.reduce(list(np.moveaxis(channels[..., :-1], -1, 0)))
            margins[..., 1] = np.minimum(4 * (best - channels[..., -1]) + 1e-4, 1)
        return margins

    def phase_at(self, alphas: ArrayLike) -> Array:
        return self.winners(self._checked(alphas) @ self._gains.T + self._tie_break)

    def scores_at(self, alphas: ArrayLike) -> Floats:
        return -self._checked(alphas) @ self._gains.T

    def lowest_at(self, alpha: ArrayLike) -> tuple[Spins, float]:
        """Return the lowest cell known at one α, pattern or mixture, and its energy per site."""
        cells = np.r_[self.patterns.cells, self.mixtures]
        gains = np.r_[self._gains, self._mixture_gains - 1e-9] @ self._checked(alpha)[0]
        return cells[gains.argmax()], float(-gains.max())

    def cell_at(self, alpha: ArrayLike) -> Spins:
        return self.lowest_at(alpha)[0]

    def locally_stable(self, alpha: ArrayLike) -> Array:
        """Return, for each pattern, whether no single flip lowers its energy at α."""
        states = self._energy.favoured(self._energy.cells)
        alphas = np.tile(self._checked(alpha)[0], (len(states), 1))
        return np.asarray((states * self._energy.fields(states, alphas)).min(axis=1) > -1e-9)

    def volumes(self) -> Floats:
        """Return the patterns' volumes: exact up to six patterns, sampled beyond."""
        return self._volumes.copy()

    def volume_errors(self) -> Floats:
        sampled = len(self.patterns) > _EXACT_VOLUMES_UP_TO
        return np.asarray(sampled * np.sqrt(self._volumes * (1 - self._volumes) / _VOLUME_POINTS))

    def doubtful_volumes(self) -> dict[str, float]:
        return doubt_fractions(self.margins(self.channels(even_weights(20000, len(self.patterns)))))

    def tie(self) -> Point:
        """Return the point of equal energies, without asking whether the phases survive there."""
        count = len(self.patterns)
        if count == 1:
            return Point(note="one pattern has nothing to coexist with")
        if twins := self.patterns.twins():
            return Point(note=twins)
        alpha = self._solution()
        if alpha is None:
            return Point(
                note="the patterns' energies are not independent, so no single α ties them"
            )
        if alpha.min() < -1e-12:
            name, weight = self.patterns.names[alpha.argmin()], alpha.min()
            return Point(note=f"it lies outside the simplex: {name} would need weight {weight:.3g}")
        return Point(onto_simplex(alpha), np.zeros(count))

    def coexistence(self) -> Point:
        if (alpha := (point := self.tie()).alpha) is None:
            return point
        count = len(alpha)
        own, lowest = self.scores_at(alpha).min(), self.lowest_at(alpha)[1]
        doubts = []
        if lowest < own - 1e-9:
            doubts.append(f"a mixture lies lower there ({lowest:.2f} against {own:.2f} per site)")
        unstable = np.array(self.patterns.names)[~self.locally_stable(alpha)]
        if len(unstable):
            who = "no pattern is" if len(unstable) == count else f"{', '.join(unstable)} not"
            doubts.append(f"{who} locally stable")
        return Point(alpha, np.zeros(count), not doubts, "; ".join(doubts))

    @property
    def _tie_break(self) -> Floats:
        return 10 * tie_break(len(self.patterns)) * bool(self.patterns.twins())

    @cached_property
    def _mixture_gains(self) -> Floats:
        return self._energy.gains(self.mixtures.reshape(-1, self._energy.cells.shape[1]))

    def _solution(self) -> Floats | None:
        """Solve for equal energies and Σα = 1, inside the simplex or not."""
        count = len(self._gains)
        response = equal_energies(-self._gains)
        return None if response is None else 1 / count - response @ self._gains.mean(axis=1)

    @cached_property
    def _volumes(self) -> Floats:
        count = len(self.patterns)
        if count > _EXACT_VOLUMES_UP_TO or count == 1:
            winners = self.phase_at(even_weights(_VOLUME_POINTS, count))
            return np.asarray(np.bincount(winners, minlength=count) / len(winners))
        gains = self._gains + self._tie_break[:, None]
        sizes = [_polytope_volume(gains[k] - np.delete(gains, k, axis=0)) for k in range(count)]
        return np.asarray(np.array(sizes) / sum(sizes))


def equal_energies(slopes: Floats) -> Floats | None:
    """Return the matrix that turns K energies into the change of α that makes them equal.

    slopes[x, k] is the derivative of energy x by α_k. Gives None if no single change does.
    """
    count = len(slopes)
    differences = np.eye(count)[1:] - np.eye(count)[0]
    system = np.r_[differences @ slopes, np.ones((1, count))]
    if np.linalg.matrix_rank(system, tol=1e-8) < count:
        return None
    return np.asarray(-np.linalg.inv(system)[:, :-1] @ differences)


def _polytope_volume(walls: Floats) -> float:
    """Return the volume, in the first K − 1 weights, of the α with walls @ α ≥ 0."""
    from scipy.spatial import ConvexHull

    count = walls.shape[1]
    limits = np.r_[walls, np.eye(count)]
    met = limits[list(combinations(range(len(limits)), count - 1))]
    systems = np.concatenate([met, np.ones((len(met), 1, count))], axis=1)
    vertices = np.linalg.inv(systems[np.abs(np.linalg.det(systems)) > 1e-10])[..., -1]
    vertices = vertices[(vertices @ limits.T).min(axis=1) > -1e-9, :-1]
    if len(vertices) < count or np.linalg.matrix_rank(vertices - vertices[0], 1e-8) < count - 1:
        return 0.0
    if count == 2:
        return float(np.ptp(vertices))
    return float(ConvexHull(vertices, qhull_options="QJ").volume)
