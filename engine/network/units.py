"""How kernels hold a network's units: their values, and what gives their fields."""

from typing import Any, NamedTuple

import numpy as np

from hopscape.engine.arrays import Array, Floats, Spins
from hopscape.engine.jit import inlined, kernel

DENSE, SPARSE, FACTORED = range(3)


class Units(NamedTuple):
    """`state` holds `low` or 1 for each unit; `free` lists those that are not clamped.

    DENSE: `matrix` is the weights. SPARSE: `starts`, `others` and `weights` are their CSR form. In
    both, `sums` holds every unit's field. FACTORED: the weights are `matrix` times its transpose,
    less the diagonal `weights`, and `sums` is the transpose times the state.
    """

    state: Spins
    free: Array
    low: int
    form: int
    matrix: Floats
    starts: Array
    others: Array
    weights: Floats
    biases: Floats
    sums: Floats


def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


_vector_dot = kernel(_dot, fastmath={"reassoc"}, _nrt=False)


@inlined
def flip_cost(units: Units, i: Any) -> float:
    """Return the change in energy if unit i flips."""
    value = units.state[i]
    if units.form == FACTORED:
        field = (
            _vector_dot(units.matrix[i], units.sums) - units.weights[i] * value + units.biases[i]
        )
    else:
        field = units.sums[i]
    return float((2 * value - 1 - units.low) * field)


@inlined
def flip_unit(units: Units, i: Any) -> None:
    change, sums = float(1 + units.low - 2 * units.state[i]), units.sums
    units.state[i] = 1 + units.low - units.state[i]
    if units.form == SPARSE:
        for link in range(units.starts[i], units.starts[np.int64(i) + 1]):
            sums[units.others[link]] += change * units.weights[link]
    else:
        row = units.matrix[i]
        for j in range(len(row)):
            sums[j] += change * row[j]
