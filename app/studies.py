"""Every study, declared once, for `hopscape study` and for the window."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

from hopscape.app import typed

if TYPE_CHECKING:
    from hopscape.app.render.findings import Findings
    from hopscape.engine import Experiment


class Setting(NamedTuple):
    """An argument of a study's function. `usual` describes what an empty one means."""

    name: str
    title: str
    usual: str
    explanation: str
    read: Callable[[str, str], Any] = typed.count


class Study(NamedTuple):
    """`function` is in `hopscape.engine`; `takes` are its arguments from the experiment."""

    function: str
    title: str
    summary: str
    takes: tuple[str, ...]
    settings: tuple[Setting, ...]


def _betas(usual: str) -> Setting:
    return Setting(
        "betas", "Values of β", usual, "A list such as 0.2,0.5,1, or FROM:TO:COUNT.", typed.betas
    )


def _size(usual: str, what: str = "The torus") -> Setting:
    return Setting("size", "Size", usual, f"{what}, as ROWSxCOLS.", typed.pair)


def _sweeps(usual: int, explanation: str) -> Setting:
    return Setting("sweeps", "Sweeps", str(usual), explanation)


def _seeds(usual: int) -> Setting:
    return Setting("seeds", "Runs", str(usual), "The independent runs that are averaged.")


def _phases(explanation: str) -> Setting:
    usual = "the two least alike"
    return Setting(
        "phases", "Phases", usual, f"{explanation}, such as P1,P3 or P1,-P1.", typed.names
    )


_RUNS = ("model", "beta", "rule", "seed")
STUDIES = {
    "point": Study(
        "point_path",
        "Coexistence point against β",
        "Follow the coexistence point with temperature, by mean field, by thermodynamic "
        "integration and by quenches.",
        ("model", "seed"),
        (
            _betas("0.1 to 2"),
            _size("120x120", "The lattice of the quenches"),
            _sweeps(600, "The length of each run in the integration."),
        ),
    ),
    "free-energy": Study(
        "free_energies",
        "Free energies",
        "Find each pure phase's free energy by thermodynamic integration from T = 0.",
        ("model", "beta", "seed"),
        (_size("50x50"), _sweeps(600, "The length of each of 13 runs a phase.")),
    ),
    "droplet": Study(
        "droplet",
        "Shrinking droplet",
        "Measure a droplet's area against time, and tell absorption, curvature flow and pinning "
        "apart.",
        _RUNS,
        (
            _phases("The surroundings, then the droplet"),
            Setting("diameter", "Diameter", "80", "In sites."),
            _sweeps(4000, "The longest that a run may take."),
            _seeds(8),
        ),
    ),
    "wall": Study(
        "flat_wall",
        "Speed of a flat wall",
        "Time a flat wall as two phases trade weight. Its zero marks coexistence without a quench.",
        _RUNS,
        (
            _phases("The two sides"),
            Setting(
                "between",
                "Between",
                "around T = 0",
                "Two weights of the first phase; against its negative, two fields.",
                typed.numbers,
            ),
            _size("60x160"),
            _sweeps(300, "The longest that a run may take."),
            _seeds(6),
        ),
    ),
    "hysteresis": Study(
        "hysteresis",
        "Hysteresis",
        "Take the weights, or the field, out along a path and back.",
        _RUNS,
        (
            _phases("The starting phase, then its rival"),
            Setting(
                "between",
                "Between",
                "automatic",
                "Two fields, as 1,-1; or two sets of weights, as 1,0,0:0,0,1.",
                typed.ends,
            ),
            _size("100x100"),
            _sweeps(1000, "The time taken each way."),
            _seeds(4),
        ),
    ),
    "scan": Study(
        "scan",
        "Scan over β",
        "Measure energy, magnetisation, susceptibility and heat capacity against β, with the exact "
        "curves for Ising.",
        ("model", "rule", "seed"),
        (
            _betas("around the transition"),
            _size("64x64"),
            _sweeps(4000, "The length of a run; slow ones get up to 8 times more."),
        ),
    ),
    "ising-diagram": Study(
        "field_diagram",
        "Ising diagram",
        "Map the Ising model over field and temperature, inside + and − boundaries (thesis, Figure "
        "4.2).",
        ("seed",),
        (
            Setting(
                "fields", "Fields", "−0.75 to 0.75", "A list, or FROM:TO:COUNT.", typed.numbers
            ),
            _betas("0.1 to 0.75"),
            _size("48x48", "The lattice"),
            _sweeps(4000, "The length of each run."),
        ),
    ),
}
CAPACITY = Study(
    "capacity",
    "Capacity",
    "Measure recall as ever more random patterns are stored.",
    (),
    (
        Setting("units", "Units", "900", "The size of the network."),
        Setting(
            "loads",
            "Loads",
            "0.02 to 0.5",
            "Patterns per connection of a unit: a list, or FROM:TO:COUNT.",
            typed.numbers,
        ),
        Setting("wirings", "Wirings", "full, local, small-world", "Any of the three.", typed.names),
        Setting("rule", "Rule", "hebb", "hebb or projection.", lambda _, text: text),
        Setting(
            "noise", "Noise", "0", "The part of a cue's units that are flipped.", typed.one_number
        ),
        Setting("radius", "Radius", "4", "The reach of local links."),
        Setting(
            "rewiring",
            "Rewiring",
            "0.3",
            "The part of them that a small world moves.",
            typed.one_number,
        ),
        Setting(
            "trials", "Networks", "10", "How many are tried at each load, with five cues each."
        ),
        Setting("seed", "Seed", "1", "The random seed."),
    ),
)


def read_settings(
    study: Study, texts: Mapping[str, str | None], name: Callable[[Setting], str]
) -> dict[str, Any]:
    """Read the settings that were typed; `name` says what to call one in an error."""
    given = ((one, (texts.get(one.name) or "").strip()) for one in study.settings)
    return {one.name: one.read(name(one), text) for one, text in given if text}


def perform(
    study: Study, experiment: "Experiment", settings: dict[str, Any], **effort: Any
) -> tuple[Any, "Findings"]:
    """Run a study on an experiment's model, under the conditions that it starts with."""
    from hopscape import engine
    from hopscape.app.render.descriptions import describe
    from hopscape.app.render.findings import plain

    now = experiment.conditions(0)
    offered = {
        "model": experiment.model(now),
        "beta": now.beta,
        "rule": now.rule,
        "seed": experiment.seed,
    }
    arguments = {name: offered[name] for name in study.takes} | settings
    result = getattr(engine, study.function)(**arguments, **effort)
    return result, replace(describe(result), origin={"study": study.function} | plain(arguments))
