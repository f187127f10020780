"""A model and a temperature, put into the fixed-point tables that the kernel reads."""

import math
from fractions import Fraction
from functools import lru_cache

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.lattice.grid import Grid
from hopscape.engine.lattice.model import Model, half_widths
from hopscape.engine.lattice.patterns import PatternSet
from hopscape.engine.lattice.sites import (
    GRAIN,
    LANES,
    MAX_UNITS,
    SPIN_BIT,
    Acceptance,
    Couplings,
    bracket_arcs,
)


def fixed_point(alpha: Floats, radius: int) -> tuple[int, Array]:
    """Return a scale, and α in whole units of 1/scale, such that no field can overflow.

    Weights that are simple fractions stay exact, so that 0.4 − 0.2 − 0.2 is a tie. Others are
    rounded, to about 2·10⁻⁷ at radius 4 and 2·10⁻⁶ at radius 12.
    """
    neighbours = int((2 * half_widths(radius) + 1).sum()) - 1
    scale = MAX_UNITS // neighbours - len(alpha)
    common = 1
    for weight in alpha.tolist():
        simple = Fraction(weight).limit_denominator(100_000)
        common = math.lcm(common, simple.denominator)
        if common > scale or abs(float(simple) - weight) >= 1e-14:
            break
    else:
        scale -= scale % common
    return scale, np.rint(alpha * scale).astype(np.int32)


def couplings(model: Model, grid: Grid, weights: Array) -> Couplings:
    """Tabulate what a flip adds to its neighbours, for each position in the cell."""
    dys, dxs, products, centre = _segments(model.patterns, model.radius)
    change = 2 * GRAIN * np.einsum("k,kpl->pl", weights, products)
    table = np.stack([change, -change], axis=1).view(np.uint32)
    table[:, :, centre] = SPIN_BIT
    (rows, cols), (cell_rows, cell_cols) = grid.size, model.patterns.cell_shape
    stride = table[0].size
    return Couplings(
        rows,
        cols,
        model.radius,
        grid.periodic,
        dys,
        dxs,
        dys * cols + dxs,
        np.arange(rows) % cell_rows * cell_cols * stride,
        np.arange(cols) % cell_cols * stride,
        table.ravel(),
    )


def rule_at(beta: float, rule: str) -> tuple[bool, float]:
    """Return whether the rule is heat-bath, and β with 0 and ∞ taken as extreme finite values."""
    # At β = 0 Metropolis flips at every step, which conserves parity and never samples.
    return rule == "heat-bath" or beta == 0, min(max(beta, 1e-100), 1e100)


def acceptance(beta: float, rule: str, field: float, scale: int) -> Acceptance:
    """Tabulate the rule."""
    heat_bath, beta = rule_at(beta, rule)
    spread = scale / (2 * beta)
    units = field * scale
    if math.isclose(units, round(units), rel_tol=1e-14):  # keep a tie with the couplings a tie
        units = float(round(units))
    return Acceptance(heat_bath, spread, units, bracket_arcs(heat_bath, spread, units))


@lru_cache(maxsize=4)
def _segments(patterns: PatternSet, radius: int) -> tuple[Array, Array, Array, int]:
    """Cover the disc with row segments; return their offsets, P_k[i] P_k[j], the centre's lane."""
    rows = zip(range(-radius, radius + 1), half_widths(radius), strict=True)
    dys, dxs = np.array([(dy, dx) for dy, w in rows for dx in range(-w, w + 1, LANES)]).T.copy()
    lane_y, lane_x = dys.repeat(LANES), (dxs[:, None] + np.arange(LANES)).ravel()
    distance = lane_y**2 + lane_x**2
    cell_rows, cell_cols = patterns.cell_shape
    y, x = np.indices(patterns.cell_shape).reshape(2, -1, 1)
    cells = patterns.cells
    products = cells[:, y, x] * cells[:, (y + lane_y) % cell_rows, (x + lane_x) % cell_cols]
    products *= distance <= radius**2
    return dys, dxs, np.ascontiguousarray(products), int(distance.argmin())
