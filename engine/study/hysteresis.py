"""Hysteresis: the lattice lags as the weights or the field go out and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.effort import Effort
from hopscape.engine.errors import InputError, listed, whole
from hopscape.engine.lattice.grid import nearest_torus
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.repeats import MAX_SEEDS
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive
from hopscape.engine.statistics import Estimate, over_runs
from hopscape.engine.study.rivals import Rivals

_STAGES = 101


@dataclass(frozen=True, eq=False)
class Hysteresis(Pictured):
    """A loop along a straight path, the mean of several runs.

    Attributes
    ----------
    parameter, values
        "field" and its values, or "alpha" and the part of the way from one end to the other.
    ends
        The two fields, or the two sets of weights.
    out, back
        At each value: the overlap with the first phase if the second is its negative; else the
        share of the second less that of the first.
    switches
        The values at which it changes sign, out and back; NaN if it does not in every run.
    area
        The area of the loop.
    """

    model: Model
    beta: float
    phases: tuple[str, str]
    parameter: str
    ends: Floats
    values: Floats
    out: Estimate
    back: Estimate
    switches: Estimate
    area: Estimate


def hysteresis(
    model: Model,
    beta: float,
    phases: tuple[str, str] | None = None,
    between: Sequence[Any] | None = None,
    size: Any = 100,
    sweeps: float = 1000,
    seeds: int = 4,
    seed: int = 1,
    rule: str = "metropolis",
    **effort: Any,
) -> Hysteresis:
    """Start a torus in the first of `phases`, and take `sweeps` sweeps each way.

    `between` is two fields, or two sets of weights. By default the path leads from all weight on
    the first phase to all on the second, or for a pattern and its negative through the field.
    """
    between = None if between is None else listed("between", between, 2, 2)
    if between is not None and np.ndim(between[0]) == 0 and phases is None:
        name = model.patterns.names[int(model.alpha.argmax())]
        phases = name, f"-{name}"
    rivals = Rivals.of(model.patterns, phases)
    shape = nearest_torus(model, size)
    seed = checked_seed(seed)
    in_field = rivals.opposite if between is None else np.ndim(between[0]) == 0
    (j, k), parameter = rivals.indices, "field" if in_field else "alpha"
    if between is None and rivals.opposite:
        strength = (GroundStates(model.patterns, model.radius).matrix @ model.alpha)[j]
        reach = strength / (4 if model.patterns[j].size == 1 else 1)
        between = (
            reach * np.array([1, -1]) * (-1 if rivals.signs[0] * model.patterns[j].sum() < 0 else 1)
        )
    between = np.eye(len(model.patterns))[[j, k]].tolist() if between is None else between
    if rivals.opposite and not in_field:
        raise InputError("No weights tell a pattern from its negative; give two fields instead.")
    ends = np.array([getattr(model.replace(**{parameter: end}), parameter) for end in between])
    path = np.linspace(ends[0], ends[1], _STAGES)
    values = path if in_field else np.linspace(0, 1, _STAGES)
    stay = max(whole("sweeps", sweeps, 1, 10**9) * shape[0] * shape[1] // _STAGES, 1)

    def one(index: int, stop: Event) -> Floats:
        stream = derive(seed, Stream.SAMPLE, index)
        simulation = Simulation(model, shape, beta, "periodic", rivals.names[0], stream, rule)
        found = []
        for value in [*path, *path[::-1]]:
            setattr(simulation, parameter, value)
            simulation.run(stay, stop)
            shares, overlap = simulation.shares(), rivals.signs[0] * simulation.overlaps()[j]
            found.append(overlap if rivals.opposite else shares[k] - shares[j])
        return np.array([found[:_STAGES], found[: _STAGES - 1 : -1]])

    runs = np.array(Effort(**effort).map(one, range(whole("seeds", seeds, 2, MAX_SEEDS))))
    switches = np.array([[_crossing(values, leg) for leg in run] for run in runs])
    areas = np.abs(np.trapezoid(runs[:, 0] - runs[:, 1], values))
    at, scatter = over_runs(switches)
    switched = Estimate(at, np.hypot(scatter, (values[1] - values[0]) / 12**0.5))
    out, back = over_runs(runs[:, 0]), over_runs(runs[:, 1])
    return Hysteresis(
        model, beta, rivals.names, parameter, ends, values, out, back, switched, over_runs(areas)
    )


def _crossing(values: Floats, leg: Floats) -> float:
    """Return where a leg changes sign: as far along as it spends on its first side."""
    if leg[0] * leg[-1] >= 0:
        return np.nan
    return float(np.interp((leg * leg[0] > 0).sum() - 0.5, np.arange(len(values)), values))
