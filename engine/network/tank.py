"""The continuous network of Hopfield and Tank (1985) for tours.

With outputs y = (1 + tanh(u / u₀)) / 2 for each day and city, and distances scaled to [0, 1],

    du/dt = −u − A · (the rest of its row and column) − C · (Σ y − n′) − D Σ d · (y a day off).
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.errors import InputError
from hopscape.engine.jit import kernel
from hopscape.engine.network.problem import Problem
from hopscape.engine.network.tours import Tour
from hopscape.engine.randomness import uniform

MAX_CITIES = 100
_STAGES = 50


class Tank(NamedTuple):
    """A = B, C and D as above. The constant C n′ is C · `excess` · n + `drive`.

    u₀ falls geometrically from `first_width` to `last_width` over `steps` steps of `dt`. A unit
    counts the part `own` of itself among its rivals, which makes it decide later and better.
    """

    a: float
    c: float
    d: float
    excess: float
    drive: float
    first_width: float
    last_width: float
    dt: float
    steps: int
    own: float = 0.0


TANKS = {
    "hopfield-tank": Tank(1.0, 0.0, 0.75, 0.0, 1.75, 0.3, 0.03, 0.012, 4000, own=0.78),
    "hopfield-tank-textbook": Tank(500.0, 200.0, 500.0, 1.0, 0.0, 0.02, 0.02, 1e-5, 2000),
}


class TankRun:
    """Has the methods of `Walker`. Its work is one for each update of a unit."""

    def __init__(self, problem: Problem, tank: Tank, seed: int) -> None:
        if not isinstance(problem, Tour) or problem.count > MAX_CITIES:
            raise InputError(
                f"The Hopfield–Tank network is for tours of up to {MAX_CITIES} cities."
            )
        self._tour, self._tank, count = problem, tank, problem.count
        self._distances = problem.distances / (problem.distances.max() or 1)
        noise = 0.2 * uniform(seed, (count, count)) - 0.1
        self._inputs = tank.first_width * (math.atanh(2 / count - 1) + noise)
        self._outputs = np.full((count, count), 1 / count)
        self.work, self.energy, self.lowest = 0, math.inf, math.inf

    def follow(self, *_: Any) -> Iterator[None]:
        tank, steps = self._tank, self._tank.steps // _STAGES
        for width in np.geomspace(tank.first_width, tank.last_width, _STAGES):
            _integrate(self._inputs, self._outputs, self._distances, tank, width, steps)
            self.work += steps * self._inputs.size
            self.energy = self._energy(self._outputs)
            self.lowest = min(self.lowest, self.best()[1])
            yield None

    def position(self) -> tuple[Array, Array]:
        return self.best()[0], self._outputs.copy()

    def best(self) -> tuple[Array, float]:
        on = (self._outputs > 0.5).astype(np.int8)
        return self._tour.plan(on), self._energy(on)

    def _energy(self, y: Array) -> float:
        """Return the energy of `Tour`, so that all methods share one scale."""
        wrong = np.square(y.sum(axis=0) - 1).sum() + np.square(y.sum(axis=1) - 1).sum()
        return float(
            self._tour.penalty * wrong + (y @ self._tour.distances * np.roll(y, 1, 0)).sum()
        )


@kernel
def _integrate(
    inputs: Floats, outputs: Floats, distances: Floats, tank: Tank, width: float, steps: int
) -> None:
    count = len(inputs)
    legs, days, cities = np.empty((count, count)), np.empty(count), np.empty(count)
    for _ in range(steps):
        legs[:], days[:], cities[:] = 0, 0, 0
        for day in range(count):
            for city in range(count):
                y = outputs[day, city] = 1 / (1 + math.exp(min(-2 * inputs[day, city] / width, 50)))
                days[day] += y
                cities[city] += y
                for other in range(count * (y > 1e-9)):
                    legs[day, other] += y * distances[city, other]
        drive = tank.drive - tank.c * (days.sum() - tank.excess * count)
        for day in range(count):
            for city in range(count):
                rivals = days[day] + cities[city] - 2 * (1 - tank.own) * outputs[day, city]
                travel = legs[day - 1, city] + legs[day + 1 - count, city]
                inputs[day, city] += tank.dt * (
                    drive - inputs[day, city] - tank.a * rivals - tank.d * travel
                )
