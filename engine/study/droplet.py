"""How a round droplet of one phase shrinks inside another.

A wall moves at the speed v + k/r, where v comes from the difference in free energy and k/r from
its curvature. So the area follows dA/dt = −2πk − v · perimeter, and with v = 0 falls linearly.
Swapping the two phases reverses v and leaves k, which tells them apart.
"""

from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.effort import Effort
from hopscape.engine.errors import number, whole
from hopscape.engine.lattice.grid import MAX_SIDE
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.repeats import MAX_SEEDS
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive
from hopscape.engine.statistics import Estimate, over_runs
from hopscape.engine.study.rivals import Rivals

_GONE, _GROWN = 0.15, 1.6  # the law is fitted while the area lies between these parts of the first
_STUCK = 0.15  # sites a sweep; curvature takes two or more
_HOLDING = 0.7  # the part of the far surroundings that must stay in their phase


@dataclass(frozen=True, eq=False)
class Droplet(Pictured):
    """The area of a droplet, in sites, at `times` in sweeps: the mean of several runs.

    Attributes
    ----------
    regime
        "absorption": it dissolves throughout. "curvature": the area falls linearly. "driven": the
        edge moves at a steady speed, in or out. "pinned": it stops. "melting": the surroundings
        themselves do not last. "undecided": the run was too short to tell.
    rate, intercept
        The line through the areas: sites lost a sweep, and the area at time 0.
    drift
        The speed v, inwards, in sites a sweep.
    """

    model: Model
    beta: float
    phases: tuple[str, str]
    times: Floats
    area: Estimate
    regime: str
    rate: Estimate
    intercept: float
    drift: Estimate


def droplet(
    model: Model,
    beta: float,
    phases: tuple[str, str] | None = None,
    diameter: float = 80,
    sweeps: float = 4000,
    seeds: int = 8,
    seed: int = 1,
    rule: str = "metropolis",
    **effort: Any,
) -> Droplet:
    """Follow a disc of the second of `phases` inside the first, for up to `sweeps` sweeps."""
    rivals = Rivals.of(model.patterns, phases)
    radius = number("diameter", diameter, 8, MAX_SIDE / 2) / 2
    side, limit, seed = round(3.2 * radius), whole("sweeps", sweeps, 10, 10**9), checked_seed(seed)
    distance = np.hypot(*(np.ogrid[:side, :side][axis] - (side - 1) / 2 for axis in (0, 1)))
    core, count = distance <= radius / 3, whole("seeds", seeds, 2, MAX_SEEDS)
    far, clock = distance > 1.5 * radius, [0.0]
    while clock[-1] < limit:  # absorption takes a sweep or two, and curvature flow thousands
        clock.append(min(clock[-1] + np.clip(0.06 * clock[-1], 0.05, limit / 150), limit))

    def one(index: int, stop: Event) -> Floats:
        pair = Rivals.of(model.patterns, rivals.names[::-1]) if index >= count else rivals
        start, stream = pair.spins(distance <= radius), derive(seed, Stream.SAMPLE, index)
        simulation = Simulation(model, (side, side), beta, pair.names[0], start, stream, rule)
        rows = np.zeros((len(clock), 3))
        for row, time in zip(rows, clock, strict=True):
            simulation.run(round(time * side**2) - simulation.steps, stop)
            outside, inside = pair.domains(simulation.frame())
            # Thermal specks of the droplet's phase far outside it are no part of it.
            speckle = inside[far].mean()
            area = (inside.sum() - speckle * side**2) / max(1 - speckle, 1e-9)
            row[:] = area, inside[core].mean(), outside[far].mean()
            if not 0.005 < row[0] / rows[0, 0] < _GROWN:
                rows[np.array(clock) > time] = row.clip(0)
                break
        return rows

    runs, swapped = np.reshape(Effort(**effort).map(one, range(2 * count)), (2, count, -1, 3))
    times = np.array(clock)
    own, other = (
        over_runs(np.array([_line(times, run[:, 0]) for run in each])) for each in (runs, swapped)
    )
    rate, around = Estimate(own.value[1], own.error[1]), own.value[2] + other.value[2]
    drift = Estimate(
        (rate.value - other.value[1]) / around, np.hypot(rate.error, other.error[1]) / around
    )
    regime = _regime(times, runs)
    curving = rate.value - drift.value * own.value[2]
    if regime == "curvature" and drift.value > max(
        3 * drift.error, abs(curving) / own.value[2] / 2
    ):
        regime = "driven"
    changing = np.flatnonzero(np.diff(runs[..., 0]).any(axis=0))
    end = len(times) if regime == "pinned" or not len(changing) else changing[-1] + 2
    area = over_runs(runs[:, :end, 0])
    return Droplet(
        model, beta, rivals.names, times[:end], area, regime, rate, float(own.value[0]), drift
    )


def _regime(times: Floats, runs: Floats) -> str:
    """`runs` is (runs, times, 3): the area, and the parts of the core and far field that hold."""
    area, core, far = runs.mean(axis=0).T
    left, middle = area / area[0], np.searchsorted(times, times[-1] / 2)
    late = over_runs((runs[:, middle, 0] - runs[:, -1, 0]) / (times[-1] - times[middle]))
    if far.min() < _HOLDING:
        return "melting"
    if (core[left > 0.3] < 0.5).any() or (left[times <= 3] < 0.5).any():
        return "absorption"
    if _GONE < left[-1] < _GROWN and abs(late.value) + late.error < _STUCK:
        return "pinned"
    if abs(left[-1] - 1) < 0.1:
        return "undecided"
    return "driven" if left[-1] > 1 else "curvature"


def _line(times: Floats, area: Floats) -> list[float]:
    """Return the intercept and the rate of loss of a line, and the mean perimeter along it."""
    outside = ~((area > _GONE * area[0]) & (area < _GROWN * area[0]))
    count = max(int(outside.argmax()) if outside.any() else len(area), 3)
    t, a = times[:count], area[:count].clip(0)
    spans = np.gradient(t)
    slope, intercept = np.polyfit(t, a, 1, w=np.sqrt(spans))
    return [intercept, -slope, np.average(2 * np.sqrt(np.pi * a), weights=spans)]
