"""The kernels of the searches. Each considers about `work` moves of any space in `moves`."""

import math
from typing import Any, NamedTuple

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.chance import INCREMENT, accepted, draw, exponential, fraction, wide_product
from hopscape.engine.jit import inlined, kernel
from hopscape.engine.network.moves import consider, make

NOW, LOWEST, MADE, WORK = range(4)
_QUARTER = np.uint64(1 << 62)


class Trail(NamedTuple):
    """A search's progress: `tally` has the energy NOW, the LOWEST, the moves MADE and the WORK."""

    moves: int
    tie: float
    counter: Array
    tally: Floats
    best: Array


@inlined
def _bits(trail: Trail) -> Any:
    trail.counter[0] += INCREMENT
    return draw(trail.counter[0])


@inlined
def _any_move(trail: Trail) -> Any:
    return wide_product(_bits(trail), np.uint64(trail.moves))[0]


@inlined
def _keep(space: Any, trail: Trail) -> None:
    if trail.tally[NOW] < trail.tally[LOWEST] - trail.tie:
        trail.tally[LOWEST] = trail.tally[NOW]
        for i in range(len(trail.best)):
            trail.best[i] = space.state[i]


@inlined
def _take(space: Any, trail: Trail, cost: float, a: Any, b: Any) -> Any:
    if cost > 0:  # a lowest state is copied only as it is left
        _keep(space, trail)
    trail.tally[NOW] += cost
    return make(space, a, b)


@inlined
def anneal(
    space: Any, trail: Trail, work: int, beta: float, heat_bath: bool, edges: Floats, in_turn: bool
) -> None:
    """The sequential Boltzmann machine at one temperature. Metropolis at β = 0 is a random walk."""
    counter, moves = trail.counter[0], np.uint64(trail.moves)
    turn = np.uint64(trail.tally[WORK]) % moves
    for _ in range(work):
        counter += INCREMENT
        n, bits = wide_product(draw(counter), moves)
        turn = turn + np.uint64(1) if turn + np.uint64(1) < moves else np.uint64(0)
        n = turn if in_turn else n
        cost, a, b, item = consider(space, n)
        # Taken in turn and always made, level moves would march in step and never meet.
        marching = in_turn & (not heat_bath) & (abs(cost) <= trail.tie) & (bits < _QUARTER)
        if accepted(beta * cost, bits, heat_bath, edges) and item >= 0 and not marching:
            _take(space, trail, cost, a, b)
            trail.tally[MADE] += 1
    trail.counter[0] = counter
    trail.tally[WORK] += work
    _keep(space, trail)


@inlined
def descend(space: Any, trail: Trail) -> None:
    """Try the moves in turn, making any that lowers the energy, until none does."""
    n, failures = np.int64(_any_move(trail)), 0
    while failures < trail.moves:
        n = (n + 1) * (n + 1 < trail.moves)
        cost, a, b, _item = consider(space, np.uint64(n))
        failures += 1
        trail.tally[WORK] += 1
        if cost < -trail.tie:
            _take(space, trail, cost, a, b)
            failures = 0
    _keep(space, trail)


@inlined
def tabu(space: Any, trail: Trail, work: int, barred: Array) -> None:
    """Make the best move whose item was not moved lately, unless it beats the lowest energy.

    `barred` has the work until which each item is tabu.
    """
    tally, end = trail.tally, trail.tally[WORK] + work
    while tally[WORK] < end:
        least, chosen, n = math.inf, (0, 0, 0), np.int64(_any_move(trail))
        record = min(tally[LOWEST] - tally[NOW], 0) - trail.tie
        for _ in range(trail.moves):
            n = (n + 1) * (n + 1 < trail.moves)
            cost, a, b, item = consider(space, np.uint64(n))
            if cost < least and item >= 0 and (barred[item] <= tally[WORK] or cost < record):
                least, chosen = cost, (a, b, item)
        tally[WORK] += trail.moves
        if least < math.inf:
            _take(space, trail, least, chosen[0], chosen[1])
            tenure = 1 + (2 + len(barred) / 5) * fraction(_bits(trail))
            barred[chosen[2]] = tally[WORK] + trail.moves * tenure
    _keep(space, trail)


@kernel
def p_star(space: Any, trail: Trail, work: int, spread: float) -> None:
    """Follow a random sequence of moves, of normally distributed length, to its best point."""
    end, undo = trail.tally[WORK] + work, np.empty((int(10 * spread) + 2, 2), np.int64)
    while trail.tally[WORK] < end:
        normal = math.sqrt(2 * exponential(_bits(trail))) * math.cos(
            math.pi / 2 * fraction(_bits(trail))
        )
        length, change, least, kept = 1 + int(spread * normal), 0.0, 0.0, 0
        for step in range(length):
            cost, a, b, _item = consider(space, _any_move(trail))
            undo[step, 0], undo[step, 1] = a, make(space, a, b)
            change += cost
            if change <= least:
                least, kept = change, step + 1
        for step in range(length - 1, kept - 1, -1):
            make(space, undo[step, 0], undo[step, 1])
        trail.tally[NOW] += least
        trail.tally[WORK] += length
    _keep(space, trail)


@kernel
def costs(space: Any, trail: Trail, count: int) -> Floats:
    """Return the changes in energy of some random moves, without making them."""
    return np.array([consider(space, _any_move(trail))[0] for _ in range(count)])
