"""How a round droplet of one phase shrinks inside another.

A wall moves at the speed v + k/r, where v comes from the difference in free energy and k/r from
its curvature. So the area follows dA/dt = −2πk − v · perimeter, and with v = 0 falls linearly.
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
_HOLDING = 0.7  # the part of the far surroundings that must stay in their phase


@dataclass(frozen=True, eq=False)
class Droplet(Pictured):
    """The area of a droplet, in sites, at `times` in sweeps: the mean of several runs.

    Attributes
    ----------
    regime
        "absorption": it dissolves throughout. "curvature": the area falls linearly. "driven": the
        edge moves at a steady speed, in or out. "pinned": it stops. "melting": the surroundings
        themselves do not last.
    rate, intercept
        The line through the areas: sites lost a sweep, and the area at time 0.
    drift
        The speed v, inwards, in sites a sweep, when it is fitted along with the curvature.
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
    rivals, radius = (
        Rivals.of(model.patterns, phases),
        number("diameter", diameter, 8, MAX_SIDE / 2) / 2,
    )
    side, limit, seed = round(3.2 * radius), whole("sweeps", sweeps, 10, 10**9), checked_seed(seed)
    distance = np.hypot(*(np.ogrid[:side, :side][axis] - (side - 1) / 2 for axis in (0, 1)))
    start, core = rivals.spins(distance <= radius), distance <= radius / 3
    far, clock = distance > 1.5 * radius, [0.0]
    while clock[-1] < limit:  # absorption takes a sweep or two, and curvature flow thousands
        clock.append(min(clock[-1] + np.clip(0.06 * clock[-1], 0.05, limit / 150), limit))

    def one(index: int, stop: Event) -> Floats:
        stream = derive(seed, Stream.SAMPLE, index)
        simulation = Simulation(model, (side, side), beta, rivals.names[0], start, stream, rule)
        rows = np.zeros((len(clock), 3))
        for row, time in zip(rows, clock, strict=True):
            simulation.run(round(time * side**2) - simulation.steps, stop)
            outside, inside = rivals.domains(simulation.frame())
            # Thermal specks of the droplet's phase far outside it are no part of it.
            speckle = inside[far].mean()
            area = (inside.sum() - speckle * side**2) / max(1 - speckle, 1e-9)
            row[:] = area, inside[core].mean(), outside[far].mean()
            if not 0.005 < row[0] / rows[0, 0] < _GROWN:
                rows[np.array(clock) > time] = row.clip(0)
                break
        return rows

    runs = np.array(Effort(**effort).map(one, range(whole("seeds", seeds, 2, MAX_SEEDS))))
    changing = np.flatnonzero(np.diff(runs[..., 0]).any(axis=0))
    over = not 0.01 < runs[:, -1, 0].mean() / runs[0, 0, 0] < _GROWN and len(changing)
    end = changing[-1] + 2 if over else len(clock)
    times, areas, cores = np.array(clock[:end]), runs[:, :end, 0], runs[:, :end, 1].mean(axis=0)
    fits = over_runs(np.array([_fit(times, area) for area in areas]))
    intercept, rate, curving, drift = (Estimate(*pair) for pair in zip(*fits, strict=True))
    left = areas.mean(axis=0) / areas[0, 0]
    late = left[times >= times[-1] / 2]
    pushed = abs(drift.value) * np.pi * radius
    if runs[..., 2].mean(axis=0).min() < _HOLDING:
        regime = "melting"
    elif (cores[left > 0.3] < 0.5).any() or (left[-1] < _GONE and times[(left < 0.5).argmax()] < 3):
        regime = "absorption"
    elif not over and abs(late[0] - late[-1]) < max(0.01, abs(1 - late[0]) / 4):
        regime = "pinned"
    elif left[-1] > 1 or (pushed > abs(curving.value) and abs(drift.value) > 3 * drift.error):
        regime = "driven"
    else:
        regime = "curvature"
    return Droplet(
        model,
        beta,
        rivals.names,
        times,
        over_runs(areas),
        regime,
        rate,
        float(intercept.value),
        drift,
    )


def _fit(times: Floats, area: Floats) -> list[float]:
    """Return the line's intercept and rate, then 2πk and v of the full law."""
    outside = ~((area > _GONE * area[0]) & (area < _GROWN * area[0]))
    count = max(int(outside.argmax()) if outside.any() else len(area), 3)
    t, a = times[:count], area[:count].clip(0)
    spans = np.gradient(t)
    swept = np.cumsum(2 * np.sqrt(np.pi * a) * spans)
    design = np.c_[np.ones(len(t)), -t, -swept] * np.sqrt(spans)[:, None]
    line, law = (np.linalg.lstsq(design[:, :n], a * np.sqrt(spans))[0] for n in (2, 3))
    return [*line, *law[1:]]
