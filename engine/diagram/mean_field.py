"""The phase diagram in mean-field theory, at any temperature.

On one cell, with J_ab the sum of the weights from site a to its neighbours at cell position b,

    m = tanh(β (J m + h)),    F = −m·Jm / 2 − h Σ m_a − Σ_a H((1 + m_a) / 2) / β,

with H the binary entropy. m is iterated from each pattern, and the lowest F wins.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.diagram.mixtures import CellEnergy
from hopscape.engine.diagram.phases import PhaseMap, Point, doubt_fractions, tie_break
from hopscape.engine.diagram.sections import Section
from hopscape.engine.diagram.simplex import even_weights, onto_simplex
from hopscape.engine.diagram.theory import GroundStates, equal_energies
from hopscape.engine.diagram.volume import volume_of
from hopscape.engine.jit import kernel
from hopscape.engine.lattice.model import checked_beta
from hopscape.engine.lattice.patterns import PatternSet

_ORDERED = 0.05  # the least mean |m| of an ordered phase
_SAME = 1e-3
_ROUGH, _FINE = (2e-3, 100), (1e-10, 20_000)  # tolerance and most iterations, for maps and points


@dataclass(frozen=True, eq=False)
class MeanPhases:
    """Where the iteration ends from each pattern, at one α.

    Attributes
    ----------
    magnetisations, free_energies
        (K, rows, cols) values of m, and K free energies per site.
    merged
        Pairs of names that reach the same ordered state, up to sign.
    unstable
        Names whose state no longer has the pattern's signs.
    """

    magnetisations: Floats
    free_energies: Floats
    merged: list[tuple[str, str]]
    unstable: list[str]

    @property
    def note(self) -> str:
        """What has merged or is unstable, in words, or ""."""
        if np.abs(self.magnetisations).mean(axis=(1, 2)).max() < _ORDERED:
            return "every phase has melted"
        notes = [f"{a} and {b} have merged" for a, b in self.merged[:3]]
        everyone = len(self.unstable) == len(self.free_energies)
        who = ", ".join(self.unstable) + (" is" if len(self.unstable) == 1 else " are")
        lost = "no pattern is even locally stable" if everyone else f"{who} not even locally stable"
        return "; ".join(notes + [lost] * bool(self.unstable))


class MeanField(PhaseMap):
    """The mean-field diagram of a pattern set at inverse temperature `beta`."""

    score_name = "free energy per site"

    def __init__(
        self, patterns: PatternSet | ArrayLike, beta: float, radius: int = 4, field: float = 0.0
    ) -> None:
        self._ground = ground = GroundStates(patterns, radius, field)
        self.patterns, self.radius, self.field = ground.patterns, ground.radius, ground.field
        self.beta = checked_beta(beta)
        self._energy = energy = CellEnergy(self.patterns, self.radius, self.field)
        self._starts = energy.favoured(energy.cells)
        self._near = np.nonzero(energy.links)[1].reshape(len(energy.links), -1).astype(np.uint32)
        counts = energy.links[energy.links > 0].reshape(self._near.shape)
        self._couplings = np.ascontiguousarray(
            counts * energy.cells[:, :, None] * energy.cells[:, self._near]
        )
        # Free energies are nearly linear in α, so few nodes do; costly cells get fewer still.
        self.coarseness = (
            2 if self._couplings.size < 5000 else 3 if self._couplings.size < 40_000 else 6
        )

    def phases_at(self, alpha: ArrayLike) -> MeanPhases:
        """Iterate to convergence from each pattern."""
        (m,), (energies,) = self._relaxed(self._checked(alpha), _FINE)
        names, ordered = self.patterns.names, np.abs(m).mean(axis=1) >= _ORDERED
        merged = [
            (names[j], names[k])
            for j, k in combinations(np.flatnonzero(ordered), 2)
            if min(np.abs(m[j] - m[k]).max(), np.abs(m[j] + m[k]).max()) < _SAME
        ]
        lost = ~ordered | ((m * self._starts).min(axis=1) <= 0)
        unstable = [name for name, gone in zip(names, lost, strict=True) if gone]
        return MeanPhases(m.reshape(self.patterns.cells.shape), energies, merged, unstable)

    def channels(self, alphas: Floats) -> Floats:
        """Return K scores, then the order and the purity of the winning state."""
        parts = np.array_split(alphas, 1 + alphas.size * self._starts.shape[1] // 2_000_000)
        return np.concatenate([self._channels(part) for part in parts])

    def margins(self, channels: Array) -> Array:
        order, purity = channels[..., -2], channels[..., -1]
        return np.stack([order / _ORDERED - 1, 2 * purity, np.ones_like(order)], axis=-1).clip(
            max=1
        )

    def scores_at(self, alphas: ArrayLike) -> Floats:
        return self._relaxed(self._checked(alphas), _ROUGH)[1]

    def cell_at(self, alpha: ArrayLike) -> Spins:
        m = self._relaxed(self._checked(alpha), _ROUGH)[0][0, self.phase_at(alpha)[0]]
        return np.where(m < 0, -1, 1).astype(np.int8).reshape(self.patterns.cell_shape)

    def volumes(self) -> Floats:
        winners = self.winners(self._probed)
        return np.asarray(np.bincount(winners, minlength=len(self.patterns)) / len(winners))

    def volume_errors(self) -> Floats:
        volumes = self.volumes()
        return np.asarray(np.sqrt(volumes * (1 - volumes) / len(self._probed)))

    def doubtful_volumes(self) -> dict[str, float]:
        return doubt_fractions(self.margins(self._probed))

    def coexistence(self) -> Point:
        """Return the point of equal free energies, by Newton's method from the T = 0 point."""
        point = self._ground.tie()
        if (alpha := point.alpha) is None:
            return point
        for _ in range(30):
            phases = self.phases_at(alpha)
            slopes = -self._energy.bonds(phases.magnetisations.reshape(len(alpha), -1)) / 2
            if phases.note or (response := equal_energies(slopes)) is None:
                return Point(note=phases.note or "the free energies are not independent")
            step = response @ phases.free_energies
            if np.abs(step).max() < 1e-9:
                ground = self._ground.coexistence()
                doubt = ground.note and f"at T = 0, {ground.note}"
                return Point(alpha, np.zeros(len(alpha)), ground.coexists, doubt)
            alpha = onto_simplex(alpha + step)
        return Point(note="it lies outside the simplex")

    def _relaxed(self, alphas: Floats, precision: tuple[float, int]) -> tuple[Floats, Floats]:
        beta = min(max(self.beta, 1e-9), 1e100)
        return _relax(
            self._couplings,
            self._near,
            self._starts,
            np.ascontiguousarray(alphas),
            beta,
            self.field,
            *precision,
        )

    def _channels(self, alphas: Floats) -> Floats:
        m, energies = self._relaxed(alphas, _ROUGH)
        count, rows = len(self.patterns), np.arange(len(alphas))
        order = np.abs(m).mean(axis=2)
        likeness = np.abs(m @ self._starts.T) / (m.shape[2] * order[..., None] + 1e-300)
        # A start that ends nearer to another pattern gives way to that one, whose F it shares.
        strayed = likeness.max(axis=2) - likeness[:, range(count), range(count)]
        scores = energies.mean(axis=1, keepdims=True) - energies - 3 * strayed + tie_break(count)
        best = scores.argmax(axis=1)
        purity = (m[rows, best] * self._starts[best]).min(axis=1) / (order[rows, best] + 1e-300)
        return np.asarray(np.c_[scores, order[rows, best], purity])

    @cached_property
    def _probed(self) -> Floats:
        count = len(self.patterns)
        if 2 <= count <= 4:
            return volume_of(self, Section.of(count)).channels(even_weights(1 << 14, count))
        return self.channels(even_weights(1 << 10, count))


@kernel
def _relax(
    couplings: Floats,
    near: Array,
    starts: Floats,
    alphas: Floats,
    beta: float,
    field: float,
    tolerance: float,
    most: int,
) -> tuple[Floats, Floats]:
    """Return m (alphas, starts, sites) and F per site. Updating one site at a time cannot cycle."""
    count, size, links = couplings.shape
    states, energies = np.empty((len(alphas), count, size)), np.zeros((len(alphas), count))
    weights, fields = np.empty((size, links)), np.empty(size)
    for n in range(len(alphas)):
        weights[:] = 0
        for k in range(count):
            for a in range(size):
                for j in range(links):
                    weights[a, j] += alphas[n, k] * couplings[k, a, j]
        for x in range(count):
            m = states[n, x]
            for a in range(size):
                m[a], fields[a] = starts[x, a], 0.0
                for j in range(links):
                    fields[a] += weights[a, j] * starts[x, near[a, j]]
            for _ in range(most):
                moved = False
                for a in range(size):
                    pull = beta * (fields[a] + field)
                    new = 1 - 2 / (1 + math.exp(2 * pull)) if abs(pull) < 19 else np.sign(pull)
                    change = new - m[a]
                    if abs(change) > tolerance * (0.05 + abs(new)):
                        m[a], moved = new, True
                        for j in range(links):
                            fields[near[a, j]] += weights[a, j] * change
                if not moved:
                    break
            for a in range(size):
                energies[n, x] -= m[a] * (fields[a] / 2 + field) / size
                p = (1 + m[a]) / 2
                if 0 < p < 1:
                    energies[n, x] += (p * math.log(p) + (1 - p) * math.log(1 - p)) / (beta * size)
    return states, energies
