"""The same chain for the Ising model, where summing four spins is quicker than keeping fields.

Near the critical point a fifth of the steps flip, at random, so this kernel decides without a
branch. A site is a byte: 0 for down, 2 for up, or 1 beyond a free edge.
"""

from typing import Any

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.chance import INCREMENT, draw, tolerance, wide_product
from hopscape.engine.jit import inlined, kernel, rarely
from hopscape.engine.lattice import tables
from hopscape.engine.lattice.grid import Grid

_BATCH = 1 << 23
# The outermost sites of a torus have copies beyond the far edge. A site's top bits say which edge.
_MARK = 32
_TOP, _BOTTOM, _LEFT, _RIGHT, _CORNER = range(_MARK, 6 * _MARK, _MARK)


class IsingChain:
    """Has the methods of `FieldChain`. The spins and the step are its whole state."""

    anchor = None

    def __init__(self, grid: Grid, spins: Spins) -> None:
        self._size = grid.size
        self._cells = (grid.padded(spins, 1) + 1).view(np.uint8)
        if grid.periodic:
            inside = self._cells[1:-1, 1:-1]
            inside[[0, -1], 1:-1] |= np.array([[_TOP], [_BOTTOM]], np.uint8)
            inside[1:-1, [0, -1]] |= np.array([_LEFT, _RIGHT], np.uint8)
            inside[[0, 0, -1, -1], [0, -1, 0, -1]] |= _CORNER
        rows, cols = grid.size
        far = np.array([0, rows * (cols + 2), -rows * (cols + 2), cols, -cols, 0])
        self._copies = (cols + 3 + far).repeat(_MARK).view(np.uint64)

    def set_rule(self, beta: float, rule: str, field: float) -> None:
        self._field, self._limits = field, _limits(*tables.rule_at(beta, rule), field)

    def advance(self, key: Any, clock: Array, last: int) -> None:
        last = min(last, int(clock[0]) + _BATCH)
        _advance(self._cells.ravel(), *self._size, key, clock, last, self._limits, self._copies)

    def spins(self) -> Spins:
        return np.asarray((self._cells[1:-1, 1:-1] & 2).view(np.int8) - np.int8(1))

    def fields(self) -> Floats:
        s = (self._cells & 3) - 1.0
        return np.asarray(s[:-2, 1:-1] + s[2:, 1:-1] + s[1:-1, :-2] + s[1:-1, 2:] + self._field)


@kernel
def _limits(heat_bath: bool, beta: float, field: float) -> Array:
    """Find, by bisection, the random bits below which a site flips, by its byte and their sum."""
    limits = np.zeros(256, np.uint64)
    for own in (0, 2):
        for around in range(9):
            cost, limit = 2 * beta * (own - 1) * (around - 4 + field), 0
            for bit in range(51, -1, -1):
                if cost < tolerance(((limit | 1 << bit) + 0.5) * 2.0**-52, heat_bath):
                    limit |= 1 << bit
            limits[8 * own + around :: _MARK] = np.uint64(limit) << np.uint64(12)
    return limits


@inlined
def _advance(
    cells: Array,
    rows: int,
    cols: int,
    key: Any,
    clock: Array,
    last: int,
    limits: Array,
    copies: Array,
) -> None:
    """`copies`, by a site's byte, leads to its copy; or to itself, which spares a branch."""
    one, two, width = np.uint64(1), np.uint64(2), np.uint64(cols + 2)
    count, middle, below = np.uint64(rows * cols), cells[width:], cells[width + width :]
    counter, end = key + np.uint64(clock[0]) * INCREMENT, key + np.uint64(last) * INCREMENT
    clock[0], flips = last, clock[1]
    while True:
        while True:
            if rarely(counter == end):
                clock[1] = flips
                return
            counter += INCREMENT
            number = draw(counter)
            site, bits = wide_product(number, count)
            row = wide_product(number, np.uint64(rows))[0]
            at = site + two * row
            value = middle[at + one]
            around = cells[at + one] + middle[at] + middle[at + two] + below[at + one]
            flipped = np.int64(bits < limits[np.uint8(8 * value + around)])
            middle[at + one] = cells[at + copies[value]] = value ^ (flipped + flipped)
            flips += flipped
            if rarely(value >= _CORNER):
                break
        x, start, height = site - row * np.uint64(cols) + one, row * width, np.uint64(rows) * width
        cells[x], middle[height + x] = cells[height + x], middle[x]
        middle[start], middle[start + width - one] = (
            middle[start + width - two],
            middle[start + one],
        )
