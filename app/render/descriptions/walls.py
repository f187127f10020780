"""Droplets, flat walls and hysteresis, in plots and words."""

import numpy as np

from hopscape.app.render.descriptions.common import conditions_text, describe, findings_of
from hopscape.app.render.findings import Curve, Findings, Panel
from hopscape.app.render.words import measured, signed_name, weights_text
from hopscape.engine.study.droplet import Droplet
from hopscape.engine.study.flat_wall import FlatWall
from hopscape.engine.study.hysteresis import Hysteresis

_REGIMES = {
    "absorption": "Bulk absorption: the droplet dissolves throughout, not from its edge.",
    "curvature": "Curvature flow: the droplet shrinks from its edge, and its area falls linearly.",
    "driven": "Driven by the bulk: one phase is favoured, so the edge moves at a steady speed.",
    "melting": "The surrounding phase does not last here, so there is no droplet to speak of.",
    "undecided": "The run was too short to tell how the droplet behaves; give it more sweeps.",
    "pinned": "Pinning: the wall has stuck to the lattice, and the droplet stays.",
}


@describe.register
def _droplet(drop: Droplet) -> Findings:
    curves = [Curve("mean of the runs", drop.times, *drop.area, 0, "band")]
    notes = [_REGIMES[drop.regime]]
    if drop.regime in ("curvature", "driven"):
        line = drop.intercept - drop.rate.value * drop.times
        curves.append(
            Curve("curvature law, fitted", drop.times[line > 0], line[line > 0], style="dashed")
        )
        notes.append(f"The fitted line loses {measured(*drop.rate)} sites a sweep.")
        notes.append(
            f"Apart from curvature, the edge moves inwards at {measured(*drop.drift)} sites a "
            "sweep."
        )
    title = "A droplet of {1} in {0}, ".format(*map(signed_name, drop.phases)) + conditions_text(
        drop
    )
    return findings_of(drop, title, [Panel("time, sweeps", "area, sites", curves)], notes)


@describe.register
def _flat_wall(wall: FlatWall) -> Findings:
    first, second = map(signed_name, wall.phases)
    name = "field h" if wall.parameter == "field" else f"weight of {first}"
    curves = [
        Curve("measured", wall.values, *wall.speed, 0, "joined"),
        Curve("", wall.values[[0, -1]], [0, 0]),
    ]
    if wall.note:
        notes = [f"No zero was found: {wall.note}."]
    else:
        notes = [
            f"The wall stands still where the {name} is {measured(wall.zero, wall.zero_error)}."
        ]
        notes += (
            [
                "It is pinned from {:.4g} to {:.4g}, so coexistence may lie anywhere there.".format(
                    *wall.pinned
                )
            ]
            if wall.pinned
            else []
        )
        curves.append(Curve("zero", [wall.zero], [0], colour=1, style="dots"))
    notes.append(f"At T = 0 the energies are equal at {wall.ground:.4g}.")
    if wall.parameter == "alpha" and len(wall.model.alpha) > 2:
        notes.append(
            f"The path runs through α = {weights_text(wall.model.alpha)}. Unless a range is given, "
            "the other weights are cut as far as is needed to keep a third phase out."
        )
    axis = name + f", traded with {second}" * (wall.parameter == "alpha")
    marks = {"T = 0": wall.ground} if wall.values[0] <= wall.ground <= wall.values[-1] else {}
    panel = Panel(axis, f"speed into {second}, sites a sweep", curves, marks=marks)
    table = [
        [name, "speed"],
        *([f"{x:.5g}", measured(*pair)] for x, *pair in zip(wall.values, *wall.speed, strict=True)),
    ]
    return findings_of(
        wall,
        f"A flat wall between {first} and {second}, {conditions_text(wall, False)}",
        [panel],
        notes,
        table,
    )


@describe.register
def _hysteresis(loop: Hysteresis) -> Findings:
    first, second = map(signed_name, loop.phases)
    opposite, path = first.lstrip("−") == second.lstrip("−"), ""
    axes = [
        "field h",
        f"overlap with {first}" if opposite else f"share of {second} − share of {first}",
    ]
    if loop.parameter == "alpha":
        axes[0] = "part of the way along the path in α"
        path = "The path leads from α = {} to {}.".format(
            *(weights_text(end, 2) for end in loop.ends)
        )
    curves = [
        Curve("out", loop.values, *loop.out, 0, "band"),
        Curve("back", loop.values, *loop.back, 1, "band"),
    ]
    notes = [
        f"On the way {way} it "
        + (
            "fails to switch, in one run or more."
            if np.isnan(at)
            else f"switches at {measured(at, error)}."
        )
        for way, at, error in zip(("out", "back"), *loop.switches, strict=True)
    ]
    notes += [f"The loop's area is {measured(*loop.area)}.", path]
    return findings_of(
        loop,
        f"Hysteresis between {first} and {second}, {conditions_text(loop, False)}",
        [Panel(axes[0], axes[1], curves)],
        notes,
    )
