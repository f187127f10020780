"""An experiment from a preset or file and the options that override it."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopscape.app.cli.options import given, option
from hopscape.app.cli.output import progress_bar
from hopscape.app.typed import numbers
from hopscape.engine.errors import InputError

if TYPE_CHECKING:
    from hopscape.engine import Experiment

BALANCE = "balance"
Source = Annotated[
    str | None, typer.Argument(metavar="[PRESET|FILE]", help="A preset or a .toml experiment.")
]
Alpha = Annotated[
    str | None,
    option(
        "The weights; coexistence for the T = 0 point; balance for the point at this β [default: "
        "equal].",
        "A1,A2,...",
    ),
]
Beta = Annotated[float | None, option("The inverse temperature, 0 to inf [default: 1].", "B")]
Size = Annotated[str | None, option("The lattice [default: 250x250].", "ROWSxCOLS")]
Boundary = Annotated[
    str | None, option("A pattern (the first by default), periodic or free.", "NAME")
]


def read_alpha(text: str | None) -> Any:
    named = text is None or (text[:1].isalpha() and "," not in text)
    return text if named else numbers("--alpha", text or "")


def experiment_of(
    source: str | None, patterns: str | None = None, alpha: str | None = None, **changes: Any
) -> "Experiment":
    """Values that are None leave the experiment's own."""
    from hopscape.engine import Experiment, load_experiment, load_patterns

    if source and Path(source).suffix.lower() in (".txt", ".csv", ".npy", ".png", ".pbm"):
        raise InputError(f"{source} is not an experiment; give a pattern file with --patterns.")
    base = Experiment() if source is None else load_experiment(source)
    balanced = alpha is not None and alpha.casefold() == BALANCE
    changes = given(alpha=None if balanced else read_alpha(alpha), **changes)
    experiment = base.overridden(None if patterns is None else load_patterns(patterns), **changes)
    return experiment.overridden(alpha=balancing(experiment, 0)) if balanced else experiment


def balancing(experiment: "Experiment", step: int, **changes: Any) -> list[float]:
    from hopscape.app.render.words import weights_text
    from hopscape.engine import balance

    now = experiment.conditions(
        step,
        experiment.overrides(step)
        | {key: changes[key] for key in changes.keys() & {"beta", "field"}},
    )
    with progress_bar("Balancing") as update:
        alpha, method = balance(experiment.model(now), now.beta, progress=update)
    print(f"α = {weights_text(alpha, 4)}, by {method}", file=sys.stderr)
    return [*alpha.tolist()]
