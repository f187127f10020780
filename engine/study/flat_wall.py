"""The speed of a flat wall between two phases, whose zero marks coexistence without a quench."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.effort import Effort
from hopscape.engine.errors import InputError, listed, number, whole
from hopscape.engine.lattice.grid import nearest_torus
from hopscape.engine.lattice.model import MAX_FIELD, Model
from hopscape.engine.lattice.repeats import MAX_SEEDS
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive
from hopscape.engine.statistics import Estimate, over_runs
from hopscape.engine.study.rivals import Rivals

_COARSE, _FINE = 9, 6
_STILL = 2.0  # a wall that moves fewer sites than this in a whole run may only be relaxing


@dataclass(frozen=True, eq=False)
class FlatWall(Pictured):
    """The wall's speed, in sites a sweep, into the second phase.

    Attributes
    ----------
    parameter, values
        What varies: "field", or "alpha" for the first phase's weight, traded with the second's.
    speed
        NaN where a third phase took over.
    zero, zero_error
        Where the wall stands still; NaN if it never does, and then `note` says why.
    pinned
        The range in which it does not move at all, if there is one; `zero` is then its middle.
    ground
        Where the two energies are equal at T = 0.
    """

    model: Model
    beta: float
    phases: tuple[str, str]
    parameter: str
    values: Floats
    speed: Estimate
    zero: float
    zero_error: float
    pinned: tuple[float, float] | None
    ground: float
    note: str


def flat_wall(
    model: Model,
    beta: float,
    phases: tuple[str, str] | None = None,
    between: Sequence[float] | None = None,
    size: Any = (60, 160),
    sweeps: float = 300,
    seeds: int = 6,
    seed: int = 1,
    rule: str = "metropolis",
    **effort: Any,
) -> FlatWall:
    """Time the walls of two stripes on a torus, at values `between` two ends, then around the zero.

    A pattern and its negative are set off by the field, and two patterns by their weights. The
    other weights stay as in `model`. By default the range lies around the T = 0 tie, and they are
    reduced as far as is needed to keep a third phase out; the result has the model that was used.
    """
    rivals, (rows, cols) = Rivals.of(model.patterns, phases), nearest_torus(model, size)
    (j, k), seed, count = rivals.indices, checked_seed(seed), whole("seeds", seeds, 2, MAX_SEEDS)
    length, stages = whole("sweeps", sweeps, 10, 10**9), Effort(**effort)
    if rivals.opposite:
        strength = (GroundStates(model.patterns, model.radius).matrix @ model.alpha)[j]
        reach = 0.06 * strength / max(abs(model.patterns[j].mean()), 0.3)
        ground, usual, limits = 0.0, (-reach, reach), (-MAX_FIELD, MAX_FIELD)
    else:
        model, ground, usual = _around_tie(model, j, k, alone=between is None)
        limits = 0, model.alpha[j] + model.alpha[k]

    def at(value: float) -> Model:
        return model.replace(field=value) if rivals.opposite else _traded(model, j, k, value)

    ends = usual if between is None else listed("between", between, 2, 2)
    low, high = sorted(number("Each end of the range", end, *limits) for end in ends)
    if low == high:
        raise InputError("between takes two different numbers: the ends of the range.")
    start = rivals.spins(np.broadcast_to(np.arange(cols) >= cols // 2, (rows, cols)))

    def one(task: tuple[int, tuple[float, int]], stop: Event) -> float:
        stream = derive(seed, Stream.SAMPLE, task[0])
        simulation = Simulation(at(task[1][0]), (rows, cols), beta, "periodic", start, stream, rule)
        track = []
        for time in np.linspace(0, length**0.5, 41) ** 2:
            simulation.run(round(time * rows * cols) - simulation.steps, stop)
            first, second = (domain.mean() for domain in rivals.domains(simulation.frame()))
            if first + second < 0.7:
                return np.nan
            track.append((time, (first - second) * cols / 4))
            if min(first, second) < 0.15 and len(track) > 2:
                break
        # The first third is left out: a sharp wall relaxes before it moves steadily.
        times, places = np.transpose(track[len(track) // 3 :])
        return float(np.polyfit(times, places, 1)[0].round(9))

    def timed(values: Floats, stage: int) -> Floats:
        tasks = enumerate(product(values, range(count)), stage * _COARSE * count)
        speeds = np.reshape(Effort(**stages.part(stage, 2)).map(one, tasks), (len(values), count))
        return np.column_stack([values, *over_runs(speeds.T)])

    table = timed(np.linspace(low, high, _COARSE), 0)
    if bracket := _bracket(table, _STILL / length):
        finer = np.linspace(table[bracket[0], 0], table[bracket[1], 0], _FINE + 2)
        fresh = np.abs(finer[:, None] - table[:, 0]).min(axis=1) > 1e-6 * (high - low)
        table = np.r_[table, timed(finer[fresh], 1)]
        table = table[table[:, 0].argsort()]
    zero, error, pinned, note = _zero(table, _STILL / length)
    parameter = "field" if rivals.opposite else "alpha"
    speed = Estimate(table[:, 1], table[:, 2])
    return FlatWall(
        model, beta, rivals.names, parameter, table[:, 0], speed, zero, error, pinned, ground, note
    )


def _traded(model: Model, j: int, k: int, weight: float) -> Model:
    alpha = model.alpha.copy()
    alpha[[j, k]] = weight, alpha[j] + alpha[k] - weight
    return model.replace(alpha=alpha)


def _around_tie(model: Model, j: int, k: int, alone: bool) -> tuple[Model, float, Any]:
    """Return the model at the T = 0 tie of two patterns, the first's weight there, and a range.

    If they are to be `alone`, the other weights are cut until no third pattern lies as low.
    """
    theory = GroundStates(model.patterns, model.radius, model.field)
    pair = np.isin(range(len(model.alpha)), (j, k))
    for kept in (1, 0.75, 0.5, 0.25, 0):
        alpha = model.alpha * ~pair * kept
        pool = alpha[j] = 1 - alpha.sum()
        trial = model.replace(alpha=alpha)
        energies = theory.scores_at([_traded(trial, j, k, end).alpha for end in (0, pool)])
        tie = float(np.interp(0, energies[:, k] - energies[:, j], (0, pool)))
        ends = np.clip([tie - 0.12 * pool, tie + 0.12 * pool], 0, pool)
        energies = theory.scores_at([_traded(trial, j, k, end).alpha for end in ends])
        if (
            not alone
            or (
                energies[:, ~pair].min(axis=1, initial=0) > 0.9 * energies[:, pair].max(axis=1)
            ).all()
        ):
            break
    return _traded(trial, j, k, tie), tie, ends


def _bracket(table: Floats, still: float) -> tuple[int, int] | None:
    """Return the nearest two rows (value, speed, error) that clearly move opposite ways."""
    moving = np.flatnonzero(np.abs(table[:, 1]) > np.maximum(3 * _errors(table), still))
    turns = np.flatnonzero(np.diff(np.sign(table[moving, 1])))
    return (moving[turns[0]], moving[turns[0] + 1]) if len(turns) else None


def _errors(table: Floats) -> Floats:
    """Few runs can agree by luck, so no error counts as less than those of its neighbours."""
    squares = np.pad(np.nan_to_num(table[:, 2]) ** 2, 1, mode="edge")
    return np.asarray(
        np.maximum(table[:, 2], np.sqrt(np.convolve(squares, [0.25, 0.5, 0.25], "valid")))
    )


def _zero(table: Floats, still: float) -> tuple[float, float, tuple[float, float] | None, str]:
    bracket = _bracket(table, still)
    if not bracket or np.isnan(table[bracket[0] : bracket[1], 1]).any():
        if np.isnan(table[:, 1]).any():
            return np.nan, np.nan, None, "a third phase, or disorder, takes over between the two"
        stuck = (np.abs(table[[0, -1], 1]) < still).any()
        cause = "is pinned up to an end of" if stuck else "does not turn round within"
        return np.nan, np.nan, None, f"the wall {cause} this range; widen it, or lower β"
    rows = slice(bracket[0], bracket[1] + 1)
    (x, speed, _), error = table[rows].T, _errors(table)[rows]
    width, resting = x[-1] - x[0], x[np.abs(speed) + error < still / 4]
    if len(resting) > 2:
        return x[0] + width / 2, width / 2, (resting[0], resting[-1]), ""
    inverse = np.linalg.pinv(np.c_[np.ones(len(x)), x])
    intercept, slope = inverse @ speed
    zero = float(np.clip(-intercept / slope, x[0], x[-1]))
    # The speed need not be linear between the last clear values, which the second term allows for.
    return (
        zero,
        float(np.hypot(np.linalg.norm([1, zero] @ inverse * error) / slope, width / 8)),
        None,
        "",
    )
