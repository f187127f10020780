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
    columns = np.empty((count, cols), np.int8)
    dots = np.empty(count, np.int64)
    for top in range(0, rows, cell_rows):
        height = min(cell_rows, rows - top)
        for k in range(count):
            column = columns[k]
            for x in range(cols):
                column[x] = 0
            for y in range(height):
                row, pattern = spins[top + y], tiles[k, y]
                for x in range(cols):
                    column[x] += row[x] * pattern[x]
        for left in range(0, cols, cell_cols):
            width = min(cell_cols, cols - left)
            best = 0
            for k in range(count):
                dot = 0
                for x in range(width):
                    dot += columns[k, np.uint64(left + x)]
                dots[k] = dot
                totals[0, k] += abs(dot)
                totals[2, k] += dot
                best = max(best, abs(dot))
            tied = 0
            for k in range(count):
                tied += abs(dots[k]) == best
            won = height * width * (SHARE_UNIT // tied)
            for k in range(count):
                if abs(dots[k]) == best:
                    totals[1, k] += won
                    if len(aligned):
                        sign = 1 if dots[k] >= 0 else -1
                        for y in range(height):
                            for x in range(width):
                                aligned[k, y, x] += sign * spins[top + y, left + x]
    return totals
