"""Energies of states that repeat with the cell, and a search for low ones that are no pattern."""

from itertools import combinations, product

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.lattice.model import neighbour_offsets
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.randomness import random_spins


class CellEnergy:
    """The lattice model restricted to states with the period of the cell, flattened to n sites."""

    def __init__(self, patterns: PatternSet, radius: int, field: float) -> None:
        self.field = field
        self.cells: Floats = patterns.cells.reshape(len(patterns), -1).astype(float)
        rows, cols = patterns.cell_shape
        counts = np.zeros((rows, cols))
        np.add.at(counts, tuple((neighbour_offsets(radius) % (rows, cols)).T), 1)
        y, x = np.indices((rows, cols)).reshape(2, -1)
        # links[a, b]: how many neighbours of a site at cell position a lie at cell position b.
        self.links: Floats = counts[(y[:, None] - y) % rows, (x[:, None] - x) % cols]

    def bonds(self, states: Array) -> Floats:
        """Return C[x, k], the mean over sites of Σ_j Q[i] Q[j] with Q = state_x · P_k."""
        gauged = states[:, None] * self.cells
        return np.asarray(((gauged @ self.links) * gauged).mean(axis=-1))

    def gains(self, states: Array) -> Floats:
        """Return G such that G[x] @ α is minus the energy per site of the better of ±state_x."""
        return np.asarray(
            self.bonds(states) / 2 + np.abs(self.field * states.mean(axis=1))[:, None]
        )

    def fields(self, states: Array, alphas: Floats) -> Floats:
        """Return the local field at each cell position, for one α a state."""
        fields = np.full(states.shape, self.field)
        for cell, weights in zip(self.cells, alphas.T, strict=True):
            fields += weights[:, None] * cell * ((states * cell) @ self.links)
        return fields

    def favoured(self, states: Array) -> Floats:
        """Return each state or its negative, whichever the external field prefers."""
        return np.where(self.field * states.sum(axis=1, keepdims=True) < 0, -states, states)

    def descend(self, states: Array, alphas: Floats) -> Spins:
        """Flip the best cell position of each state until none lowers its energy."""
        states = self.favoured(states.astype(float))
        own = self.links[0, 0]  # images of one position flip together, so their bonds do not count
        fields = self.fields(states, alphas) - own * states
        moving = np.arange(len(states))
        while len(moving):
            stability = states[moving] * fields[moving]
            sites = stability.argmin(axis=1)
            unstable = stability[np.arange(len(moving)), sites] < -1e-9
            moving, sites = moving[unstable], sites[unstable]
            states[moving, sites] *= -1
            couplings = (alphas[moving] * self.cells.T[sites]) @ self.cells * self.links[sites]
            couplings[np.arange(len(moving)), sites] = 0
            fields[moving] += 2 * states[moving, sites, None] * couplings
        return states.astype(np.int8)


def find_mixtures(energy: CellEnergy, probes: Floats) -> Spins:
    """Return the periodic states found to be the lowest at some probe α, and lower than every
    pattern there. Descents start from the leading patterns, majorities of three, and noise.
    """
    count, size = energy.cells.shape
    pattern_gains = probes @ energy.gains(energy.cells).T
    leaders = energy.cells[np.argsort(-pattern_gains, axis=1)[:, :4]].swapaxes(0, 1)
    starts = list(leaders[:2])
    for (a, b, c), (sb, sc) in product(combinations(leaders, 3), product((1, -1), repeat=2)):
        starts.append(np.sign(a + sb * b + sc * c))
    starts += list(random_spins(count, (4, len(probes), size)))
    # Large cells get fewer starts a probe, taken in turn, to keep the search interactive.
    stride = 1 + size**2 // 40_000
    chosen = (np.arange(len(starts))[:, None] + np.arange(len(probes))) % stride == 0
    alphas = np.broadcast_to(probes, (len(starts), *probes.shape))[chosen]
    ends = energy.descend(np.array(starts)[chosen], alphas)
    found = np.array(list({row.tobytes(): row for row in ends * ends[:, :1]}.values()))
    gains = probes @ energy.gains(found).T
    wins = gains.max(axis=1) > pattern_gains.max(axis=1) + 1e-9
    return np.asarray(found[np.unique(gains.argmax(axis=1)[wins])])
