"""Diagrams of one pattern set that differ in β or in the lattice's size."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hopscape.engine.arrays import Array, Floats
from hopscape.engine.diagram.diagram import Diagram
from hopscape.engine.pictured import Pictured


class Trends(NamedTuple):
    """A series' results, a row a diagram, NaN where there is none, and an axis to plot them on.

    `positions` are logarithmic in the parameter, with β = 0 and β = ∞ set just beyond the rest.
    """

    axis: str
    positions: Floats
    ticks: list[str]
    points: Floats
    point_errors: Floats
    coexists: Array
    volumes: Floats
    volume_errors: Floats


class Series(tuple[Diagram, ...], Pictured):
    """A tuple of diagrams. A lone diagram is a series of one."""

    def __new__(cls, diagrams: Iterable[Diagram]) -> "Series":
        return super().__new__(cls, diagrams)

    @property
    def parameter(self) -> str:
        """What varies: "beta" or "size"."""
        return "size" if len({diagram.settings.size for diagram in self}) > 1 else "beta"

    @property
    def values(self) -> list[float]:
        """Each diagram's β, or the square root of its number of sites."""
        if self.parameter == "beta":
            return [diagram.settings.beta for diagram in self]
        return [(rows * cols) ** 0.5 for rows, cols in (one.settings.size for one in self)]

    @property
    def titles(self) -> list[str]:
        """Each diagram's β or size, in words."""
        if self.parameter == "beta":
            return [f"β = {beta:g}".replace("inf", "∞") for beta in self.values]
        return ["{} × {}".format(*diagram.settings.size) for diagram in self]

    def trends(self, method: str = "root") -> Trends:
        """Gather the equal-score points and the volumes of the diagrams that are finished."""
        table = np.full((4, len(self), len(self[0].patterns)), np.nan)
        coexists = np.zeros(len(self), bool)
        for row, diagram in enumerate(self):
            if len(diagram.samples) == diagram.target:
                point = diagram.coexistence(method)
                if point.alpha is not None:
                    table[0, row] = point.alpha
                    table[1, row] = point.error
                    coexists[row] = point.coexists
                table[2:, row] = diagram.volumes(), diagram.volume_errors()
        finite = [value for value in self.values if 0 < value < np.inf] or [1.0]
        positions = np.log(np.clip(self.values, min(finite) / 2, max(finite) * 2))
        by_beta = self.parameter == "beta"
        ticks = [title.removeprefix("β = ").replace(" ", "") for title in self.titles]
        axis = "inverse temperature β" if by_beta else "lattice size"
        return Trends(axis, positions, ticks, table[0], table[1], coexists, table[2], table[3])

    def using(self, label: str | None = None, fill: str | None = None) -> "Series":
        """Return the series under another label rule or fill."""
        return Series(diagram.using(label, fill) for diagram in self)
