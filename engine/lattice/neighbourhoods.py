"""Kernels that sum s·P_k over a window around every site, for all patterns at once.

Fields, the energy and the local phase all follow from these sums. Running totals down each column
turn a window into two terms a column, and every loop runs along a row, so all of them vectorise.

Common arguments: `padded` is the spins with a margin of R sites; `tiles` is (K, cell rows, padded
columns) with the patterns laid over it; and `reach` (2R + 1, 2) has, for each column of the window,
its first row and the one after its last, from 0 to 2R + 1.
"""

import numpy as np

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.jit import kernel


@kernel
def _row_sums(
    padded: Spins, tiles: Spins, reach: Array, totals: Array, y: int, stride: int, sums: Array
) -> None:
    """Fill sums[k] for lattice row y, centre included. Rows come from 0 on, `stride` apart."""
    span = len(reach)
    ring = span + 1
    for k in range(len(tiles)):
        for row in range(y + span - stride if y else 0, y + span):
            spins, pattern = padded[row], tiles[k, row % tiles.shape[1]]
            before, after = totals[k, row % ring], totals[k, (row + 1) % ring]
            for x in range(len(spins)):
                after[x] = before[x] + spins[x] * pattern[x]  # may wrap; differences do not
        out = sums[k]
        for x in range(len(out)):
            out[x] = 0
        for dx in range(span):
            below = totals[k, (y + reach[dx, 1]) % ring, dx:]
            above = totals[k, (y + reach[dx, 0]) % ring, dx:]
            for x in range(len(out)):
                out[x] += below[x] - above[x]


@kernel
def _buffers(padded: Spins, tiles: Spins, reach: Array) -> tuple[Array, Array]:
    width = padded.shape[1]
    totals = np.zeros((len(tiles), len(reach) + 1, width), np.int16)
    return totals, np.zeros((len(tiles), width - len(reach) + 1), np.int16)


@kernel
def fill_fields(
    padded: Spins, tiles: Spins, reach: Array, weights: Array, up: int, down: int, fields: Array
) -> None:
    """Set fields[y, x] to Σ_j w_ij s_j for integer α `weights`, plus `up` or `down` by spin."""
    totals, sums = _buffers(padded, tiles, reach)
    radius = len(reach) // 2
    for y in range(len(fields)):
        _row_sums(padded, tiles, reach, totals, y, 1, sums)
        out, spins = fields[y], padded[y + radius, radius:]
        for x in range(len(out)):
            out[x] = up if spins[x] > 0 else down
        for k in range(len(tiles)):
            pattern, around = tiles[k, (y + radius) % tiles.shape[1], radius:], sums[k]
            weight = weights[k]
            for x in range(len(out)):
                out[x] += weight * (pattern[x] * around[x] - spins[x])


@kernel
def bond_sums(padded: Spins, tiles: Spins, reach: Array) -> Array:
    """Return Σ_i Σ_j s_i P_k[i] s_j P_k[j] for each pattern, exactly."""
    totals, sums = _buffers(padded, tiles, reach)
    radius = len(reach) // 2
    bonds = np.zeros(len(tiles), np.int64)
    for y in range(len(padded) - 2 * radius):
        _row_sums(padded, tiles, reach, totals, y, 1, sums)
        spins = padded[y + radius, radius:]
        for k in range(len(tiles)):
            pattern, around = tiles[k, (y + radius) % tiles.shape[1], radius:], sums[k]
            total = np.int32(0)
            for x in range(len(around)):
                total = np.int32(total + np.int16(spins[x] * pattern[x] * around[x]))
            bonds[k] += total - len(around)
    return bonds


@kernel
def best_matches(
    padded: Spins, tiles: Spins, reach: Array, stride: int, phases: Array, matches: Array
) -> None:
    """Find, in every `stride`-th row, each site's largest |sum|: its pattern and signed value."""
    totals, sums = _buffers(padded, tiles, reach)
    best = np.empty(phases.shape[1], np.uint16)
    for y in range(len(phases)):
        _row_sums(padded, tiles, reach, totals, y * stride, stride, sums)
        for x in range(len(best)):
            best[x] = 0
        for k in range(len(tiles)):
            around = sums[k]
            for x in range(len(best)):
                # Size, then pattern, then sign in one number: a maximum of those vectorises.
                size = np.uint16(np.uint16(abs(around[x])) << 5)
                best[x] = max(best[x], np.uint16(size | 2 * (15 - k) | (around[x] < 0)))
        phase, match = phases[y], matches[y]
        for x in range(len(best)):
            phase[x] = 15 - (best[x] >> 1 & 15)
        for x in range(len(best)):
            match[x] = (best[x] >> 5) * (1 - 2 * (best[x] & 1))
