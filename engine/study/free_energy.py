"""Free energies of the pure phases, by thermodynamic integration from zero temperature.

A pattern whose every flip costs energy has no entropy at T = 0, and d(βf)/dβ = e. So

    f(β) = e₀ − (1/β) ∫_β^∞ (e(b) − e₀) db,

with e measured in a lattice that starts in the pattern. That holds while the phase survives.
"""

import math
from dataclasses import dataclass
from itertools import product
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.phases import Point
from hopscape.engine.diagram.sample import SURVIVING_SHARE, phase_shares
from hopscape.engine.diagram.theory import GroundStates, equal_energies
from hopscape.engine.effort import Effort
from hopscape.engine.errors import number, whole
from hopscape.engine.lattice.grid import checked_size, nearest_torus
from hopscape.engine.lattice.model import Model
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive
from hopscape.engine.statistics import over_time

_NODES = 12
_SAMPLES = 200
_FROZEN = 16  # the integral ends where the cheapest flip has the chance exp(−this)
_ORDERED = 0.7  # a lower overlap may be that of a phase which is slowly melting
_NEWTON_STEPS = 4
_CLOSE = 0.004  # a step in α below this leaves a second-order error under the statistical one


@dataclass(frozen=True, eq=False)
class FreeEnergies(Pictured):
    """The free energy per site of each pattern's phase, with one sign only.

    Attributes
    ----------
    values, errors
        K values and standard errors; NaN for a phase that does not survive.
    slopes
        (K, K): the derivative of each free energy by each weight.
    notes
        For each pattern, why it has no free energy, or "".
    """

    model: Model
    beta: float
    size: tuple[int, int]
    values: Floats
    errors: Floats
    slopes: Floats
    notes: tuple[str, ...]

    @property
    def note(self) -> str:
        """All of those in one phrase."""
        names = np.array(self.model.patterns.names)
        kinds = sorted(set(self.notes) - {""})
        return "; ".join(f"{', '.join(names[np.equal(self.notes, kind)])} {kind}" for kind in kinds)


def free_energies(
    model: Model,
    beta: float,
    size: Any = 50,
    sweeps: float = 600,
    seed: int = 1,
    framed: bool = False,
    **effort: Any,
) -> FreeEnergies:
    """Integrate on the torus nearest to `size`, or if `framed` inside each phase's own boundary.

    Each of 13 temperatures is run for `sweeps` sweeps.
    """
    beta = number("beta", beta, 1e-9, math.inf)
    seed = checked_seed(seed)
    count = len(model.patterns)
    shape = checked_size(size) if framed else nearest_torus(model, size)
    sites = shape[0] * shape[1]
    spacing = max(whole("sweeps", sweeps, 10, 10**9) * sites // _SAMPLES, 1)

    def pure(k: int, at: float, node: int) -> Simulation:
        phase = model.patterns.favoured(k, model.field)
        stream = derive(seed, Stream.SAMPLE, k, node)
        return Simulation(
            model, shape, at, phase if framed else "periodic", phase, stream, "heat-bath"
        )

    grounds = [pure(k, beta, 0).frame() for k in range(count)]
    gaps = [2 * float((one.spins * one.fields()).min()) for one in grounds]
    rules = {k: _quadrature(beta, gap) for k, gap in enumerate(gaps) if gap > 1e-5}

    def measure(task: tuple[int, int], stop: Event) -> tuple[tuple[float, float], Floats, bool]:
        k, node = task
        simulation, rows = pure(k, rules[k][0][node], node), []
        simulation.run(spacing * _SAMPLES // 4, stop)
        for _ in range(_SAMPLES):
            simulation.run(spacing, stop)
            frame = simulation.frame()
            held = phase_shares(frame)[model.patterns.originals[k]]
            rows.append([frame.energy() / sites, held, frame.overlaps()[k], *frame.bonds() / sites])
        table = np.array(rows)
        _, shares, overlaps = table[:, :3].reshape(4, -1, 3).mean(axis=1).T
        overlap = (overlaps * grounds[k].overlaps()[k]).min()
        alive = shares.min() >= SURVIVING_SHARE and overlap >= _ORDERED
        return over_time(table[:, 0]), -table[:, 3:].mean(axis=0), bool(alive)

    tasks = list(product(rules, range(_NODES + 1)))
    found = dict(zip(tasks, Effort(**effort).map(measure, tasks), strict=True))
    values, errors = np.full((2, count), np.nan)
    slopes, notes = np.full((count, count), np.nan), []
    for k in range(count):
        if k not in rules:
            notes.append("cannot even be locally stable")
            continue
        energies, gradients, alive = zip(
            *(found[k, node] for node in range(_NODES + 1)), strict=True
        )
        notes.append("" if all(alive) else "cannot survive")
        if all(alive):
            (mean, error), ground = np.transpose(energies), grounds[k].energy() / sites
            values[k] = ground - rules[k][1] @ (mean - ground)
            errors[k], slopes[k] = np.linalg.norm(rules[k][1] * error), gradients[0]
    return FreeEnergies(model, beta, shape, values, errors, slopes, tuple(notes))


def equilibrium_point(
    model: Model, beta: float, size: Any = 50, sweeps: float = 600, seed: int = 1, **effort: Any
) -> Point:
    """Return the weights at which all free energies are equal, by Newton's method from T = 0.

    The model's own weights play no part.
    """
    point = GroundStates(model.patterns, model.radius, model.field).tie()
    alpha, stages = point.alpha, Effort(**effort)
    for attempt in range(_NEWTON_STEPS):
        if alpha is None:
            return point
        at = free_energies(
            model.replace(alpha=alpha),
            beta,
            size,
            sweeps,
            seed,
            **stages.part(attempt, attempt + 1),
        )
        if any(at.notes):
            return Point(note=at.note)
        if (response := equal_energies(at.slopes)) is None:
            return Point(note="the phases' free energies are not independent")
        step = response @ at.values
        if (alpha := alpha + step).min() < 0:
            return Point(note="it lies outside the simplex")
        if np.abs(step).max() < _CLOSE:
            return Point(alpha, np.linalg.norm(response * at.errors, axis=1), coexists=True)
    return Point(note="the search for it did not settle")


def _quadrature(beta: float, gap: float) -> tuple[Floats, Floats]:
    """Return β itself and Gauss nodes above it, even in ln b, with the weights of (1/β) ∫ db."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    span = math.log1p(_FROZEN / (gap * beta))
    ratios = np.exp(span * (nodes + 1) / 2)
    return beta * np.r_[1, ratios], np.r_[0, weights * ratios * span / 2]
