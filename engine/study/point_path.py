"""How the coexistence point moves with temperature: the thesis's open problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from hopscape.engine.arrays import Floats
from hopscape.engine.diagram.mean_field import MeanField
from hopscape.engine.diagram.phases import Point
from hopscape.engine.diagram.series import Series
from hopscape.engine.diagram.sweeps import sweep_series
from hopscape.engine.diagram.theory import GroundStates
from hopscape.engine.effort import Effort
from hopscape.engine.errors import InputError
from hopscape.engine.lattice.model import Model, checked_betas, neighbour_offsets
from hopscape.engine.pictured import Pictured
from hopscape.engine.study.free_energy import equilibrium_point

_USUAL_BETAS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 1.0, 2.0)  # at radius 4


@dataclass(frozen=True, eq=False)
class PointPath(Pictured):
    """The point at T = 0, and by each method at its own values of β, from cold to hot.

    An equilibrium method ends with the first β at which it has no point; that `Point` says why.
    """

    model: Model
    ground: Point
    methods: dict[str, dict[float, Point]]


def point_path(
    model: Model,
    betas: Sequence[float] | None = None,
    size: Any = 120,
    sweeps: float = 600,
    seed: int = 1,
    quenches: Series | None = None,
    **effort: Any,
) -> PointPath:
    """Find the point by mean field, by thermodynamic integration and by quenches.

    `size` is that of the quenches, unless a series of them is given. `sweeps` is as for
    `free_energies`. The model's own weights play no part.
    """
    if len(model.patterns) < 2:
        raise InputError("A coexistence point needs at least two patterns, but this set has one.")
    usual = np.array(_USUAL_BETAS) * 48 / len(neighbour_offsets(model.radius))
    values: list[float] = checked_betas(
        usual.round(3).tolist() if betas is None else betas
    ).tolist()[::-1]
    stages, arguments = Effort(**effort), (model.radius, model.field)
    mean_field: dict[float, Point] = {}
    for beta in np.unique(np.geomspace(values[0], values[-1], 80).round(9))[::-1].tolist():
        mean_field[beta] = MeanField(model.patterns, beta, *arguments).coexistence()
        if not mean_field[beta].coexists:
            break
    integration: dict[float, Point] = {}
    for index, beta in enumerate(values):
        part = stages.part(index, len(values) * (2 - bool(quenches)))
        integration[beta] = equilibrium_point(model, beta, sweeps=sweeps, seed=seed, **part)
        if not integration[beta].coexists:
            break
    if not quenches:
        quenches = sweep_series(
            model.patterns,
            values,
            [size],
            radius=model.radius,
            field=model.field,
            seed=seed,
            workers=stages.workers,
            cancel=stages.cancel,
            progress=lambda now: stages.report(now.total + now.done, 2 * now.total),
        )
    quenched = {one.settings.beta: one.coexistence() for one in reversed(quenches)}
    methods = {"mean field": mean_field, "integration": integration, "quench": quenched}
    return PointPath(model, GroundStates(model.patterns, *arguments).coexistence(), methods)


def balance(model: Model, beta: float, **effort: Any) -> tuple[Floats, str]:
    """Return the weights at which all phases coexist at β, and the method that found them.

    That is thermodynamic integration if every phase survives, and else mean field.
    """
    estimate = MeanField(model.patterns, beta, model.radius, model.field).coexistence()
    measured = equilibrium_point(model, beta, **effort) if beta else estimate
    if measured.coexists and measured.alpha is not None:
        return measured.alpha, "thermodynamic integration"
    if estimate.coexists and estimate.alpha is not None:
        return estimate.alpha, f"mean field, since in simulation {measured.note}"
    raise InputError(f"No weights balance the phases at β = {beta:g}: {estimate.note}.")
