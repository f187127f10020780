"""The Ising model over field and temperature, inside + and − boundaries (thesis, Figure 4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from threading import Event
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.effort import Effort
from hopscape.engine.errors import listed, whole
from hopscape.engine.lattice.grid import checked_size
from hopscape.engine.lattice.model import checked_betas
from hopscape.engine.lattice.simulation import Simulation
from hopscape.engine.pictured import Pictured
from hopscape.engine.randomness import Stream, checked_seed, derive
from hopscape.engine.study.onsager import ising_model

_LOOKS = 50


@dataclass(frozen=True, eq=False)
class FieldDiagram(Pictured):
    """`plus` and `minus` are (betas, fields): the mean spin of the middle, inside each boundary.

    Two phases coexist where they differ.
    """

    size: tuple[int, int]
    fields: Floats
    betas: Floats
    plus: Floats
    minus: Floats


def field_diagram(
    fields: Sequence[float] | None = None,
    betas: Sequence[float] | None = None,
    size: Any = 48,
    sweeps: float = 4000,
    seed: int = 1,
    **effort: Any,
) -> FieldDiagram:
    """Run from noise at each field and β, and average over the last half of `sweeps`."""
    given = np.arange(-5, 6) * 0.15 if fields is None else fields
    hs = np.unique([ising_model(field).field for field in listed("fields", given)]).round(12)
    values = checked_betas((np.arange(2, 16) / 20).tolist() if betas is None else betas)
    (rows, cols), seed = checked_size(size), checked_seed(seed)
    half = whole("sweeps", sweeps, 1, 10**9) * rows * cols // 2

    def one(task: tuple[int, tuple[str, float, float]], stop: Event) -> float:
        index, (frame, beta, field) = task
        stream = derive(seed, Stream.SAMPLE, index)
        simulation = Simulation(ising_model(field), (rows, cols), beta, frame, seed=stream)
        simulation.run(half, stop)
        total = 0.0
        for _ in range(_LOOKS):
            simulation.run(half // _LOOKS, stop)
            total += simulation.spins[
                rows // 4 : rows - rows // 4, cols // 4 : cols - cols // 4
            ].mean()
        return total / _LOOKS

    found = Effort(**effort).map(one, enumerate(product(("P1", "-P1"), values, hs)))
    return FieldDiagram((rows, cols), hs, values, *np.reshape(found, (2, len(values), len(hs))))
