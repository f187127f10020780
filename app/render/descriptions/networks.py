"""The capacity experiment and the comparison of searches, in plots and words."""

import numpy as np

from hopscape.app.render.descriptions.common import describe, findings_of
from hopscape.app.render.findings import Curve, Findings, Panel
from hopscape.app.render.words import METHOD_NAMES, measured
from hopscape.engine.network.capacity import COLLAPSE, Capacity
from hopscape.engine.network.comparison import Comparison
from hopscape.engine.statistics import over_runs


@describe.register
def _capacity(found: Capacity) -> Findings:
    hebb = found.rule == "hebb" and "full" in found.wirings
    marks = {"N/(4 ln N)": found.error_free_load, str(COLLAPSE): COLLAPSE} if hebb else {}
    titles = {
        "recalled": "part of runs with overlap above 0.9",
        "perfect": "part of runs with no wrong unit",
    }
    panels = [
        Panel(
            "load: patterns per connection of a unit",
            title,
            [
                Curve(
                    f"{kind} wiring",
                    one.loads,
                    getattr(one, name).value,
                    getattr(one, name).error,
                    k,
                    "joined",
                )
                for k, (kind, one) in enumerate(found.wirings.items())
            ],
            log="x",
            marks=marks,
        )
        for name, title in titles.items()
    ]
    table, notes = [["wiring", "patterns", "load", "recalled", "error-free", "mean overlap"]], []
    for kind, one in found.wirings.items():
        for i, load in enumerate(one.loads):
            cells = [
                measured(value[i], error[i])
                for value, error in (one.recalled, one.perfect, one.overlap)
            ]
            table.append([kind, str(one.patterns[i]), f"{load:.3f}", *cells])
        if len(lost := np.flatnonzero(one.recalled.value < 0.5)):
            notes.append(
                f"With {kind} wiring, most runs fail from {one.patterns[lost[0]]} patterns on "
                f"(load {one.loads[lost[0]]:.2f})."
            )
    notes.append(
        "The marks are for full wiring and many units: error-free recall, and its collapse." * hebb
    )
    rule = "Hebb's rule" if found.rule == "hebb" else "the projection rule"
    return findings_of(
        found,
        f"{found.units} units, {rule}, {100 * found.noise:g} % noise in the cue",
        panels,
        notes,
        table,
    )


@describe.register
def _comparison(found: Comparison) -> Findings:
    curves = [
        Curve(METHOD_NAMES[method], found.works, *over_runs(runs), k, "band")
        for k, (method, runs) in enumerate(found.lowest.items())
    ]
    table = [["method", "lowest energy, mean of the runs", "best answer"]]
    for curve, answer in zip(curves, found.answers.values(), strict=True):
        best = answer.cost_text if answer.valid else "not valid"
        table.append([curve.label, measured(curve.y[-1], curve.error[-1]), best])
    notes = [
        f"Each curve is the mean of {len(found.lowest['anneal'])} runs, with its standard error. "
        "Annealing spreads its cooling over all of the work."
    ]
    panel = Panel("moves considered", "lowest energy met", curves, log="x")
    ends = sorted(curve.y[-1] for curve in curves)
    gap = max(ends[-2] - ends[0], 0.01 * (ends[-1] - ends[0]), 1e-9 * abs(ends[0])) or 1
    close = panel._replace(title="close up", y_range=(ends[0] - 0.3 * gap, ends[0] + 3 * gap))
    return Findings(
        found.title, [panel, close], notes, table, {"problem": found.title} | found.settings
    )
