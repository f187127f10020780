"""A run's measurements, in plots."""

from hopscape.app.render.descriptions.common import describe
from hopscape.app.render.findings import Curve, Findings, Panel
from hopscape.engine.lattice.measures import QUANTITIES, History


@describe.register
def _history(history: History) -> Findings:
    panels = []
    for name in ("energy", "shares", "overlaps", "wall_length"):
        values = history.values[name]
        curves = [
            Curve(f"pattern {k + 1}", history.steps, column, colour=k)
            for k, column in enumerate(values.T)
        ]
        if len(curves) == 1:
            curves = [curves[0]._replace(label="", colour=-1)]
        if history.errors:
            errors = history.errors[name].T
            curves = [one._replace(error=errors[k], style="band") for k, one in enumerate(curves)]
        panels.append(Panel("step", QUANTITIES[name], curves))
    return Findings("The mean of the runs" if history.errors else "The run", panels)
