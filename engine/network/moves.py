"""The moves that a search can make, behind one pair of kernel functions.

A *space* holds a `state`, and tables that follow it. Its moves are numbered. `consider(space, n)`
gives move n's change in energy, its two operands, and, for tabu search, the item that it moves
(−1 if it changes nothing). `make(space, a, b)` carries it out, and returns the b that undoes it.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.network.units import Units, flip_cost, flip_unit

Move = tuple[float, Any, Any, Any]


class Recolouring(NamedTuple):
    """Give one vertex another colour. `around[v, c]` counts v's neighbours of colour c."""

    state: Array
    starts: Array
    others: Array
    around: Array


class Swapping(NamedTuple):
    """Swap two hours of one class. `state` is [class, hour] flattened: a teacher, or −1.

    `busy[teacher, hour]` counts lessons; its last row counts free classes.
    """

    state: Array
    busy: Array
    penalty: float


class Reversing(NamedTuple):
    """Reverse a stretch of a tour, so that a city comes next to one of its `near` ones."""

    state: Array
    days: Array
    distances: Floats
    near: Array


Space = Units | Recolouring | Swapping | Reversing


def move_count(space: Space) -> int:
    if isinstance(space, Units):
        return len(space.free)
    if isinstance(space, Recolouring):
        return space.around.size - len(space.state)
    if isinstance(space, Swapping):
        return len(space.state) * (int(space.busy.shape[1]) - 1)
    return 2 * space.near.size


def _consider_flip(space: Units, n: Any) -> Move:
    i = np.int64(space.free[n])
    return flip_cost(space, np.uint64(i)), i, 0, i


def _flip(space: Units, a: Any, b: Any) -> Any:
    flip_unit(space, np.uint64(a))
    return 0


def _consider_recolouring(space: Recolouring, n: Any) -> Move:
    shift, v = divmod(np.uint32(n), np.uint32(len(space.state)))
    old = space.state[v]
    new = np.int64(shift) + (shift >= old)
    return float(space.around[v, new] - space.around[v, old]), np.int64(v), new, np.int64(v)


def _recolour(space: Recolouring, a: Any, b: Any) -> Any:
    old, space.state[a] = space.state[a], b
    for link in range(space.starts[a], space.starts[a + 1]):
        space.around[space.others[link], old] -= 1
        space.around[space.others[link], b] += 1
    return np.int64(old)


def _consider_swap(space: Swapping, n: Any) -> Move:
    busy = space.busy
    shift, a = divmod(np.uint32(n), np.uint32(len(space.state)))
    first = np.int64(a % np.uint32(busy.shape[1]))
    second = np.int64(shift) + (shift >= first)
    b = np.int64(a) - first + second
    p, q, cost = space.state[a], space.state[b], 0.0
    if p != q:
        # Each term is a sum of squares over the hours: a teacher's lessons, or the free classes.
        cost += (busy[p, second] - busy[p, first] + 1) * (space.penalty if p >= 0 else 2.0)
        cost += (busy[q, first] - busy[q, second] + 1) * (space.penalty if q >= 0 else 2.0)
    return cost, np.int64(a), b, min(np.int64(a), b) if p != q else -1


def _swap(space: Swapping, a: Any, b: Any) -> Any:
    state, hours = space.state, space.busy.shape[1]
    for old, new in ((a, b), (b, a)):
        space.busy[state[old], old % hours] -= 1
        space.busy[state[old], new % hours] += 1
    state[a], state[b] = state[b], state[a]
    return b


def _consider_reversal(space: Reversing, n: Any) -> Move:
    tour, d, count = space.state, space.distances, len(space.state)
    rank, city = divmod(np.uint32(n >> np.uint64(1)), np.uint32(count))
    back = np.int64(n & np.uint64(1))
    i, j = space.days[city] - back, space.days[space.near[city, rank]] - back
    i, j = min(i, j), max(i, j)  # the legs after days i and j go; −1 is the last day
    p, q, r, s = tour[i], tour[i + 1], tour[j], tour[j + 1 - count]
    item = np.int64(min(p, q, r, s)) if q != r and p != s else -1
    return d[p, r] + d[q, s] - d[p, q] - d[r, s], i + 1, np.int64(j), item


def _reverse(space: Reversing, a: Any, b: Any) -> Any:
    tour, count = space.state, len(space.state)
    first, last = (a, b) if 2 * (b - a) < count else (b + 1 - count, a - 1)  # the shorter side
    while first < last:
        tour[first], tour[last] = tour[last], tour[first]
        space.days[tour[first]] = first + count * (first < 0)
        space.days[tour[last]] = last + count * (last < 0)
        first, last = first + 1, last - 1
    return b


def _by_space(*functions: Callable[..., Any]) -> Any:
    """Return a kernel function that is, at compile time, the one for its first argument's class."""

    def generic() -> None: ...

    def choose(space: Any, *_: Any) -> Any:
        return functions[(Units, Recolouring, Swapping, Reversing).index(space.instance_class)]

    options: Any = {"forceinline": True, "_nrt": False, "error_model": "numpy"}
    overload(generic, jit_options=options, strict=False)(choose)
    return generic


consider = _by_space(_consider_flip, _consider_recolouring, _consider_swap, _consider_reversal)
make = _by_space(_flip, _recolour, _swap, _reverse)
