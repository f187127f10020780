"""The capacity experiment: how recall of random patterns falls as more are stored."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.effort import Effort
from hopscape.engine.errors import InputError, choice, listed, number, stop_if_set, whole
from hopscape.engine.lattice.model import MAX_RADIUS, neighbour_offsets
from hopscape.engine.network.memory import WIRINGS, Memory, damage
from hopscape.engine.network.network import MAX_UNITS, check_links
from hopscape.engine.network.recall import recall
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive, random_spins
from hopscape.engine.statistics import Estimate, over_runs

COLLAPSE = 0.138  # Amit, Gutfreund and Sompolinsky, 1985
RECALLED = 0.9
_USUAL_LOADS = (0.02, 0.04, 0.06, 0.08, 0.1, 0.12, 0.14, 0.16, 0.18, 0.2, 0.25, 0.3, 0.4, 0.5)
_CUES = 5  # for each network


@dataclass(frozen=True, eq=False)
class Wired:
    """One wiring's results. A load is the number of patterns over a unit's connections.

    `recalled` is the part of the runs that end with an overlap above 0.9, and `perfect` the part
    with no wrong unit. Errors come from the scatter between networks.
    """

    patterns: Array
    loads: Floats
    recalled: Estimate
    perfect: Estimate
    overlap: Estimate


@dataclass(frozen=True, eq=False)
class Capacity(Pictured):
    units: int
    rule: str
    noise: float
    wirings: dict[str, Wired]

    @property
    def error_free_load(self) -> float:
        """Up to N / (4 ln N) patterns are all recalled without error, under Hebb's rule."""
        return 1 / (4 * math.log(self.units))


def capacity(
    units: int = 900,
    loads: Sequence[float] | None = None,
    wirings: Sequence[str] = WIRINGS,
    rule: str = "hebb",
    noise: float = 0.0,
    trials: int = 10,
    radius: int = 4,
    rewiring: float = 0.3,
    seed: int = 1,
    **effort: Any,
) -> Capacity:
    """Store random patterns in `trials` networks for each load and wiring, and cue five of each.

    A cue is a stored pattern with the part `noise` flipped. The dynamics are asynchronous, at zero
    temperature. For local wirings the units form the squarest torus of exactly that many.
    """
    size = whole("units", units, 4, MAX_UNITS)
    count = whole("trials", trials, 2, 10_000)
    seed = checked_seed(seed)
    values = np.array(
        [
            number("A load", load, 1e-9, 2)
            for load in (_USUAL_LOADS if loads is None else listed("loads", loads))
        ]
    )
    kinds = list(
        dict.fromkeys(choice("wiring", wiring, WIRINGS) for wiring in listed("wirings", wirings))
    )
    rows = max(side for side in range(1, math.isqrt(size) + 1) if not size % side)
    near = len(neighbour_offsets(whole("radius", radius, 1, MAX_RADIUS)))
    if kinds != ["full"] and rows <= 2 * radius:
        side = max(round(math.sqrt(size)), 2 * radius + 1)
        raise InputError(
            f"{size} units form no torus wide enough for local wiring; {side**2} would do."
        )
    links = {kind: size if kind == "full" else near for kind in kinds}
    stored = {kind: np.unique(np.rint(values * links[kind]).clip(1).astype(int)) for kind in kinds}
    check_links(size * max(counts[-1] for counts in stored.values()), "The highest load")

    def one(task: tuple[str, int, int], stop: Event) -> Floats:
        kind, patterns, trial = task
        stream = derive(seed, Stream.SAMPLE, patterns, trial)
        memory = Memory(
            random_spins(stream, (patterns, rows, size // rows)),
            None,
            rule,
            kind,
            radius,
            rewiring,
            stream,
        )
        ends = []
        for k in range(_CUES):
            stop_if_set(stop)
            cue = damage(memory.patterns[k % patterns], noise, seed=(run := derive(stream, k)))
            ends.append(recall(memory, cue, seed=run).overlaps[k % patterns])
        overlaps = np.array(ends)
        return np.asarray(np.mean([overlaps > RECALLED, overlaps == 1, overlaps], axis=1))

    tasks = [
        (kind, int(p), trial) for kind in kinds for p in stored[kind] for trial in range(count)
    ]
    found, wired = np.array(Effort(**effort).map(one, tasks)), {}
    for kind in kinds:
        own = found[[task[0] == kind for task in tasks]].reshape(-1, count, 3).T
        wired[kind] = Wired(stored[kind], stored[kind] / links[kind], *map(over_runs, own))
    return Capacity(size, rule, noise, wired)
