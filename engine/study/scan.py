"""Energy, magnetisation, susceptibility and heat capacity against β."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.effort import Effort
from hopscape.engine.errors import whole
from hopscape.engine.lattice.grid import nearest_torus
from hopscape.engine.lattice.model import Model, checked_betas, ordering_beta
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive
from hopscape.engine.statistics import ENOUGH_TIMES, Estimate, autocorrelation_time, over_time
from hopscape.engine.study import onsager

_SAMPLES = 1000
_DOUBLINGS = 3


@dataclass(frozen=True, eq=False)
class Scan(Pictured):
    """Equilibrium values per site, one for each of `betas`.

    Attributes
    ----------
    magnetisation
        The signed overlap with `phase`, in which every run starts.
    susceptibility, heat_capacity
        βN var(m) and β²N var(e), for N sites.
    times
        The longer integrated autocorrelation time of e and m, in sweeps.
    settled
        Whether a run lasted 100 such times. If not, its errors are too small.
    """

    model: Model
    size: tuple[int, int]
    phase: str
    betas: Floats
    energy: Estimate
    magnetisation: Estimate
    susceptibility: Estimate
    heat_capacity: Estimate
    times: Floats
    settled: Array


def scan(
    model: Model,
    betas: Sequence[float] | None = None,
    size: Any = 64,
    sweeps: float = 4000,
    seed: int = 1,
    rule: str = "metropolis",
    **effort: Any,
) -> Scan:
    """Measure a torus at each β, for `sweeps` sweeps, or up to 8 times that where it is slow.

    By default the values of β span the model's ordering transition.
    """
    theory = GroundStates(model.patterns, model.radius, model.field)
    shape = nearest_torus(model, size)
    best, sites = int(theory.phase_at(model.alpha)[0]), shape[0] * shape[1]
    if betas is None:
        guess = ordering_beta(theory.matrix[best] @ model.alpha, model.radius)
        guess = onsager.CRITICAL_BETA if onsager.applies(model) else guess
        betas = [
            float(f"{guess * (1 + x * (0.3 + 0.3 * x * x)):.3g}") for x in np.linspace(-1, 1, 20)
        ]
    values, seed = checked_betas(betas), checked_seed(seed)
    spacing = max(whole("sweeps", sweeps, 100, 10**9) * sites // _SAMPLES, 1)
    phase = model.patterns.favoured(best, model.field)
    sign = -1 if phase.startswith("-") else 1

    def one(index: int, stop: Event) -> list[float]:
        beta, stream = values[index], derive(seed, Stream.SAMPLE, index)
        simulation = Simulation(model, shape, beta, "periodic", phase, stream, rule)
        simulation.run(spacing * _SAMPLES // 5, stop)
        for doubling in range(_DOUBLINGS + 1):
            rows = []
            for _ in range(_SAMPLES):
                simulation.run(spacing << doubling, stop)
                rows.append((simulation.energy() / sites, sign * simulation.overlaps()[best]))
            e, m = np.transpose(rows)
            time = max(autocorrelation_time(e), autocorrelation_time(m))
            if settled := time * ENOUGH_TIMES <= _SAMPLES:
                break
        series = e, m, beta * sites * (m - m.mean()) ** 2, beta**2 * sites * (e - e.mean()) ** 2
        means = [number for each in series for number in over_time(each)]
        return [*means, time * (spacing << doubling) / sites, settled]

    table = np.transpose(Effort(**effort).map(one, range(len(values))))
    e, m, chi, c = (Estimate(*pair) for pair in table[:8].reshape(4, 2, -1))
    return Scan(model, shape, phase, values, e, m, chi, c, table[8], table[9] > 0)
