"""Scans, free energies and the coexistence point, in plots and words."""

import numpy as np

from hopscape.app.render.descriptions.common import conditions_text, describe, findings_of
from hopscape.app.render.findings import Curve, Findings, Panel
from hopscape.app.render.words import alpha_symbol, measured, signed_name
from hopscape.engine.diagram.phases import Point
from hopscape.engine.study import onsager
from hopscape.engine.study.field_diagram import FieldDiagram
from hopscape.engine.study.free_energy import FreeEnergies
from hopscape.engine.study.point_path import PointPath
from hopscape.engine.study.scan import Scan

_BETA = "inverse temperature β"


@describe.register
def _scan(scan: Scan) -> Findings:
    exact, panels = onsager.applies(scan.model), []
    fine = np.linspace(max(scan.betas[0], 1e-3), scan.betas[-1], 600)
    quantities = {
        "energy per site": (scan.energy, onsager.energy),
        "magnetisation" if exact else f"overlap with {signed_name(scan.phase)}": (
            scan.magnetisation,
            onsager.magnetisation,
        ),
        "susceptibility": (scan.susceptibility, None),
        "heat capacity per site": (scan.heat_capacity, onsager.heat_capacity),
    }
    kinds = [
        ("measured", scan.settled, "dots"),
        ("too slow: error understated", ~scan.settled, "hollow"),
    ]
    for name, ((value, error), formula) in quantities.items():
        curves = [
            Curve(label, scan.betas[rows], value[rows], error[rows], 0, style)
            for label, rows, style in kinds
            if rows.any()
        ]
        curves += (
            [Curve("exact, infinite lattice", fine, formula(fine))] if exact and formula else []
        )
        marks = (
            {"critical": onsager.CRITICAL_BETA}
            if exact and fine[0] < onsager.CRITICAL_BETA < fine[-1]
            else {}
        )
        log = "y" * bool(name == "susceptibility" and (value > 0).all())
        panels.append(Panel(_BETA, name, curves, log=log, marks=marks))
    table = [["β", "energy", list(quantities)[1], "susceptibility", "heat capacity", "τ, sweeps"]]
    for i, beta in enumerate(scan.betas):
        cells = [measured(value[i], error[i]) for (value, error), _ in quantities.values()]
        table.append([f"{beta:g}", *cells, f"{scan.times[i]:.3g}" + "*" * (not scan.settled[i])])
    notes = ["Errors allow for the autocorrelation time τ."]
    notes.append(
        "Runs drawn hollow (* in the table) lasted under 100 τ, so their errors are too small; "
        "give them more sweeps." * (not scan.settled.all())
    )
    title = "{} on a {} × {} torus".format(
        "The Ising model" if exact else f"The lattice at {conditions_text(scan)},", *scan.size
    )
    return findings_of(scan, title, panels, notes, table)


@describe.register
def _field_diagram(diagram: FieldDiagram) -> Findings:
    top, critical = max(diagram.betas[-1], onsager.CRITICAL_BETA), onsager.CRITICAL_BETA
    exact = [
        Curve("coexistence, exact", [0, 0], [critical, top]),
        Curve("critical point", [0], [critical], style="dots"),
    ]
    gap = (diagram.plus - diagram.minus) / 2
    panels = [
        Panel("field h", _BETA, exact, title, heat=(diagram.fields, diagram.betas, values))
        for title, values in (
            ("mean spin, + boundary", diagram.plus),
            ("mean spin, − boundary", diagram.minus),
            ("half their difference", gap),
        )
    ]
    rows, cols = np.nonzero(gap > 0.7)
    notes = ["The boundary nowhere decides the phase."]
    if len(rows):
        fields = ", ".join(
            f"{field:g}".replace("-", "−") for field in diagram.fields[np.unique(cols)]
        )
        notes = [
            f"The boundary decides the phase at h = {fields}, from β = "
            f"{diagram.betas[rows.min()]:g} up."
        ]
    notes.append(f"On an infinite lattice it does so at h = 0 alone, for β above {critical:.4f}.")
    return findings_of(diagram, "The Ising model on {} × {}".format(*diagram.size), panels, notes)


@describe.register
def _free_energies(found: FreeEnergies) -> Findings:
    names, numbers = found.model.patterns.names, np.arange(len(found.values)) + 1
    table = [["phase", "free energy per site"]]
    table += [
        [name, note or measured(*pair)]
        for name, note, *pair in zip(names, found.notes, found.values, found.errors, strict=True)
    ]
    curves = [
        Curve(name, numbers[[k]], found.values[[k]], found.errors[[k]], k, "dots")
        for k, name in enumerate(names)
        if not found.notes[k]
    ]
    notes = ["No phase survives at this β."]
    if curves:
        notes = [
            f"{names[np.nanargmin(found.values)]} has the lowest free energy of the phases that "
            "survive."
        ]
    panel = Panel(
        "pattern", "free energy per site", curves, ticks=dict(zip(names, numbers, strict=True))
    )
    return findings_of(found, f"Free energies at {conditions_text(found)}", [panel], notes, table)


@describe.register
def _point_path(path: PointPath) -> Findings:
    names, panels, notes = path.model.patterns.names, [], []
    valid = [
        beta for points in path.methods.values() for beta, one in points.items() if one.coexists
    ]
    span = [min(valid or path.methods["quench"]), max(path.methods["quench"])]

    def curve(
        label: str, points: dict[float, Point], k: int, coexists: bool, colour: int, style: str
    ) -> list[Curve]:
        rows = [
            (beta, one.alpha[k], one.error[k])
            for beta, one in points.items()
            if one.alpha is not None and one.error is not None and one.coexists == coexists
        ]
        x, y, error = np.reshape(rows, (-1, 3)).T
        return [Curve(label, x, y, error, colour, style)] * bool(rows)

    dying = [(beta, one) for beta, one in path.methods["quench"].items() if not one.coexists]
    for k, name in enumerate(names):
        ground = path.ground.alpha
        curves = [] if ground is None else [Curve("T = 0", span, [ground[k]] * 2, style="dashed")]
        for colour, (method, points) in enumerate(path.methods.items()):
            curves += curve(
                method, points, k, True, colour, "line" if method == "mean field" else "joined"
            )
        curves += curve("quench, once a phase dies", dict(dying[:1]), k, False, 2, "hollow")
        panels.append(Panel(_BETA, f"{alpha_symbol(k)}, the weight of {name}", curves, log="x"))
    table = [["method", "β", *map(alpha_symbol, range(len(names)))]]
    for method, points in path.methods.items():
        failed = [(beta, one.note) for beta, one in points.items() if not one.coexists]
        notes += [
            f"{method.capitalize()} finds no coexistence at β = {beta:.3g}: {note}."
            for beta, note in failed[:1]
        ]
        found = [(beta, one) for beta, one in points.items() if one.alpha is not None]
        for beta, one in found[:: -(-len(found) // 8) or 1]:
            assert one.alpha is not None and one.error is not None
            table.append(
                [
                    method + "*" * (not one.coexists),
                    f"{beta:.3g}",
                    *map(measured, one.alpha, one.error),
                ]
            )
    notes.append(
        "Where a phase dies (hollow; * in the table), a quench gives equal scores only."
        * any("*" in row[0] for row in table)
    )
    return findings_of(
        path,
        f"The coexistence point against β, {conditions_text(path, False)}",
        panels,
        notes,
        table,
    )
