"""The kernel that compares every cell of the lattice with every pattern."""

import numpy as np

from hopscape.engine.arrays import Array, Spins
from hopscape.engine.jit import kernel

# Divisible by 1 to 16, so that a cell tied between any number of patterns splits exactly.
SHARE_UNIT = 720720


@kernel
def compare_cells(spins: Spins, tiles: Spins, cell_cols: int, aligned: Array) -> Array:
    """Return, a column a pattern, the sums over cells of |s·P|, of sites won, and of s·P.

    `tiles` is (K, cell rows, lattice columns). Sites won are in SHARE_UNITs. Unless it is empty,
    `aligned` (K, cell rows, cell columns) gains the spins of each cell that a pattern wins, negated
    where its negative is the nearer.
    """
    rows, cols = spins.shape
    count, cell_rows = tiles.shape[0], tiles.shape[1]
    totals = np.zeros((3, count), np.int64)
    across = -(-cols // cell_cols)
    # Every loop runs along a row, of sites or of cells, so that it vectorises.
    column, window = np.zeros((2, (across + 1) * cell_cols), np.int16)
    dots, (best, tied, won) = np.empty((count, across), np.int32), np.empty((3, across), np.int32)
    signs, sums = np.empty(len(column), np.int8), np.zeros((*aligned.shape[:2], cols), np.int32)
    for top in range(0, rows, cell_rows):
        height = min(cell_rows, rows - top)
        best[:], tied[:] = 0, 0
        for k in range(count):
            column[:], window[:] = 0, 0
            for y in range(height):
                row, pattern = spins[top + y], tiles[k, y]
                for x in range(cols):
                    column[x] += row[x] * pattern[x]
            for shift in range(cell_cols):
                shifted = column[shift:]
                for x in range(cols):
                    window[x] += shifted[x]
            for c in range(across):
                dots[k, c] = window[np.uint64(c * cell_cols)]
            for c in range(across):
                best[c] = max(best[c], np.int32(abs(dots[k, c])))
        for k in range(count):
            for c in range(across):
                tied[c] += np.int32(abs(dots[k, c])) == best[c]
        for c in range(across):
            won[c] = np.int32(np.float32(SHARE_UNIT) / np.float32(tied[c])) * height * cell_cols
        won[-1] = SHARE_UNIT // tied[-1] * height * (cols - (across - 1) * cell_cols)
        for k in range(count):
            size = share = signed = 0
            for c in range(across):
                dot = dots[k, c]
                size, signed = size + abs(dot), signed + dot
                share += won[c] * (abs(dot) == best[c])
            totals[0, k] += size
            totals[1, k] += share
            totals[2, k] += signed
            if len(aligned) and share:
                for c in range(across):
                    sign = (abs(dots[k, c]) == best[c]) * (1 if dots[k, c] >= 0 else -1)
                    for x in range(cell_cols):
                        signs[np.uint64(c * cell_cols + x)] = sign
                for y in range(height):
                    row, total = spins[top + y], sums[k, y]
                    for x in range(cols):
                        total[x] += signs[x] * row[x]
    for k, y, x in np.ndindex(sums.shape):
        aligned[k, y, x % cell_cols] += sums[k, y, x]
    return totals
