"""A network in motion: Hopfield's dynamics at zero temperature, a Boltzmann machine above it."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from hopscape.engine.arrays import Floats, Spins
from hopscape.engine.chance import INCREMENT, RULES, accepted, draw, tolerance_edges, wide_product
from hopscape.engine.errors import choice, number, whole
from hopscape.engine.jit import kernel
from hopscape.engine.network.network import Network
from hopscape.engine.network.units import Units, flip_cost, flip_unit
from hopscape.engine.randomness import Stream, checked_seed, derive

DYNAMICS = ("asynchronous", "synchronous", "hybrid")
_BATCH = 1 << 16  # updates


class Machine:
    """A network, its state and its clock. One thread at a time may use it.

    Parameters
    ----------
    start
        N values; random by default.
    temperature
        At 0 a unit takes the sign of its field, and stays on a tie. Can be assigned between runs.
    dynamics
        "asynchronous": one random unit at a time. "synchronous": all at once. "hybrid":
        asynchronous inside each of `blocks` blocks, which see each other once a sweep.
    rule
        "heat-bath" or "metropolis".
    """

    def __init__(
        self,
        network: Network,
        start: ArrayLike | None = None,
        temperature: float = 0.0,
        dynamics: str = "asynchronous",
        blocks: int = 4,
        rule: str = "heat-bath",
        seed: int | None = None,
    ) -> None:
        self.network, self.seed, self.sweeps = network, checked_seed(seed), 0
        self.temperature, self.dynamics = temperature, choice("dynamics", dynamics, DYNAMICS)
        self._heat_bath = choice("rule", rule, RULES) == "heat-bath"
        self._units = network.holding(
            network.random_state(derive(self.seed, Stream.START)) if start is None else start
        )
        free = len(self._units.free)
        counts = 1, free, whole("blocks", blocks, 1, 10**9)
        self._blocks = min(counts[DYNAMICS.index(self.dynamics)], free)
        self._counter = np.array([derive(self.seed, Stream.DYNAMICS)], np.uint64)

    @property
    def state(self) -> Spins:
        """A copy of the units' values."""
        return self._units.state.copy()

    def energy(self) -> float:
        return float(self.network.energy(self._units.state))

    def is_fixed(self) -> bool:
        """Whether no free unit's flip would lower the energy."""
        return _is_fixed(self._units, self.network.tie)

    def run(self, sweeps: float = 1) -> None:
        """Make as many updates as there are free units, `sweeps` times."""
        end, free = self.sweeps + whole("sweeps", sweeps, 0, 10**15), len(self._units.free)
        while self.sweeps < end:
            batch = min(end - self.sweeps, 1 + _BATCH // max(free, 1))
            self._update(batch, free)
            self.sweeps += batch

    def step(self, updates: int) -> None:
        """Make part of an asynchronous sweep, to be watched. This leaves `sweeps` as it is."""
        self._update(1, whole("updates", updates, 0, _BATCH << 8))

    def _update(self, rounds: int, updates: int) -> None:
        temperature = number("temperature", self.temperature, 0, math.inf)
        rule = (
            1 / temperature if temperature else math.inf,
            self._heat_bath,
            tolerance_edges(self._heat_bath),
        )
        _update(self._units, self._counter, rounds, updates, self._blocks, self.network.tie, *rule)


@kernel
def _is_fixed(units: Units, tie: float) -> bool:
    for i in units.free:  # noqa: SIM110
        if flip_cost(units, i) < -tie:
            return False
    return True


@kernel
def _update(
    units: Units,
    counter: Any,
    rounds: int,
    updates: int,
    blocks: int,
    tie: float,
    beta: float,
    heat_bath: bool,
    edges: Floats,
) -> None:
    """One block is the asynchronous dynamics, and a block for each unit the synchronous."""
    free = units.free
    flipped = np.zeros(len(units.state) * (blocks > 1), np.bool_)
    for _ in range(rounds):
        for block in range(blocks):
            first, end = block * len(free) // blocks, (block + 1) * len(free) // blocks
            for _ in range(end - first if blocks > 1 else updates):
                counter[0] += INCREMENT
                pick, bits = wide_product(draw(counter[0]), np.uint64(end - first))
                i = free[first + np.int64(pick)]
                cost = flip_cost(units, i)
                if (
                    cost < -tie
                    if beta == math.inf
                    else accepted(beta * cost, bits, heat_bath, edges)
                ):
                    flip_unit(units, i)
                    if blocks > 1:
                        flipped[i] ^= True
            for place in range(first, end * (blocks > 1)):  # the other blocks must not see it yet
                if flipped[free[place]]:
                    flip_unit(units, free[place])
        for j in range(len(flipped)):
            if flipped[j]:
                flip_unit(units, j)
                flipped[j] = False
