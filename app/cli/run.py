"""`hopscape run`."""

from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopscape.app.cli.exact import watched
from hopscape.app.cli.experiments import (
    BALANCE,
    Alpha,
    Beta,
    Boundary,
    Size,
    balancing,
    experiment_of,
    read_alpha,
)
from hopscape.app.cli.options import (
    Field,
    Fps,
    Json,
    Patterns,
    Radius,
    Rule,
    Seed,
    Workers,
    given,
    option,
)
from hopscape.app.cli.output import print_json, print_table, progress_bar
from hopscape.app.typed import count, pair
from hopscape.engine.errors import InputError, choice, whole

if TYPE_CHECKING:
    from hopscape.engine import Experiment, Run


def run(
    source: Annotated[
        str | None,
        typer.Argument(
            metavar="[PRESET|FILE]",
            help="A preset, a .toml experiment, or a .rec run to go on with.",
        ),
    ] = None,
    patterns: Patterns = None,
    alpha: Alpha = None,
    beta: Beta = None,
    size: Size = None,
    steps: Annotated[
        str | None, option("Attempted flips; for a .rec, how many more [default: 3e6].", "N")
    ] = None,
    until_won: Annotated[
        bool, option("Stop sooner if one phase holds 95 %.", None, "--until-won")
    ] = False,
    radius: Radius = None,
    field: Field = None,
    boundary: Boundary = None,
    start: Annotated[
        str | None,
        option("random (the default), a pattern, -pattern, or exact; clears any shapes.", "FILL"),
    ] = None,
    rule: Rule = None,
    seed: Seed = None,
    image: Annotated[str | None, option("Draw the last state.", "FILE.png")] = None,
    movie: Annotated[
        str | None, option("Film it as .mp4, .webm, .gif, .mkv or numbered .png.", "FILE")
    ] = None,
    strip: Annotated[
        str | None, option("Draw stills side by side as .png, .pdf or .svg.", "FILE")
    ] = None,
    record: Annotated[
        str | None, option("Keep frames in a file that can be continued.", "FILE.rec")
    ] = None,
    csv: Annotated[str | None, option("Write the measurements at each frame.", "FILE.csv")] = None,
    save: Annotated[str | None, option("Save the experiment.", "FILE.toml")] = None,
    frames: Annotated[
        int | None, option("Frames for --movie, --record and --csv [default: 200].", "N")
    ] = None,
    stills: Annotated[int | None, option("Stills for --strip [default: 4].", "N")] = None,
    first: Annotated[str, option("The step of the first frame [default: 0].", "N", "--from")] = "0",
    spacing: Annotated[
        str, option("Space frames evenly (even, the default) or by log.", "NAME")
    ] = "even",
    fps: Fps = 25,
    view: Annotated[
        str, option("phases (the default), spins, difference or energy.", "NAME")
    ] = "phases",
    reference: Annotated[str | None, option("The pattern for --view difference.", "NAME")] = None,
    scale: Annotated[
        int | None, option("Pixels a site [default: about 1000 pixels in all].", "N")
    ] = None,
    contours: Annotated[bool, option("Outline the domains.", None, "--contours")] = False,
    caption: Annotated[bool, option("Add the step, β and α.", None, "--caption")] = False,
    legend: Annotated[bool, option("Add a key to the colours.", None, "--legend")] = False,
    plot: Annotated[bool, option("Add a plot of the shares to the movie.", None, "--plot")] = False,
    seeds: Annotated[
        int | None, option("Make --csv the mean and error over this many seeds.", "N")
    ] = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Evolve a lattice, and picture or film it. Options override the preset or file."""
    from hopscape.app import render
    from hopscape.app.cli.run_outputs import UPDATE_EVERY, Outputs
    from hopscape.engine import Run, open_recording
    from hopscape.engine.lattice.model import MAX_STEPS

    changes = given(beta=beta, radius=radius, field=field, boundary=boundary, rule=rule, seed=seed)
    changes |= given(size=size and pair("--size", size), background=start, shapes=start and ())
    length = None if steps is None else whole("--steps", count("--steps", steps), 0, MAX_STEPS)
    kept: Sequence[Any] = ()
    if source and Path(source).suffix.lower() == ".rec":
        kept = stored = open_recording(source)
        experiment = _continued(stored.experiment, stored.position, patterns, alpha, changes)
        end = max(experiment.steps, stored.position) if length is None else stored.position + length
    else:
        experiment = experiment_of(source, patterns, alpha, **changes)
        end = experiment.steps if length is None else length
    names = experiment.patterns.names
    compared = names.index(choice("--reference", reference or names[0], names))
    style = render.Style(
        view, compared, contours or bool(experiment.contours), scale, caption, legend, plot
    )
    outputs = Outputs(
        image, movie, strip, record, csv, save, frames, stills, spacing, fps, seeds, workers
    )

    if experiment.exact:
        deque(watched(experiment.sampler()), 0)
    live = Run(experiment)
    if until_won:
        live.seek(stored.position if kept else 0, kept)
        with progress_bar("Waiting for a winner") as update:
            while (
                live.steps < end and live.run_until_won(min(UPDATE_EVERY, end - live.steps)) is None
            ):
                update(live.steps, end)
        end = live.steps
    begin = whole("--from", count("--from", first), 0, end)
    outputs.write(live, experiment.replace(steps=end), begin, kept, style)
    _report(live, as_json)


def _continued(
    experiment: "Experiment",
    step: int,
    patterns: str | None,
    alpha: str | None,
    changes: dict[str, Any],
) -> "Experiment":
    from hopscape.engine.lattice.schedule import Change, Conditions

    if patterns or set(changes) - set(Conditions._fields):
        raise InputError(
            "A recorded run can go on with other --alpha, --beta, --field, --boundary or --rule "
            "only."
        )
    if alpha is not None:
        balanced = alpha.casefold() == BALANCE
        changes["alpha"] = balancing(experiment, step, **changes) if balanced else read_alpha(alpha)
    return experiment.with_change(Change(step=step, **changes)) if changes else experiment


def _report(live: "Run", as_json: bool) -> None:
    from hopscape.app.render.words import beta_text

    frame, names = live.frame(), live.experiment.patterns.names
    columns = {
        "alpha": frame.model.alpha,
        "shares": frame.shares(),
        "distances": frame.distances(),
        "overlaps": frame.overlaps(),
    }
    energy, winner = frame.energy(), live.winner()
    if as_json:
        results = {
            "steps": frame.steps,
            "energy": energy,
            "flips": frame.flips,
            "winner": None if winner is None else names[winner],
            "names": names,
            "beta": frame.beta if frame.beta < float("inf") else "inf",
            "size": frame.grid.size,
            "seed": live.experiment.seed,
        }
        return print_json(results | {name: values.tolist() for name, values in columns.items()})
    print("{} steps on {} × {}".format(frame.steps, *frame.grid.size), end=", ")
    print(f"β = {beta_text(frame.beta)}, seed {live.experiment.seed}")
    print(f"energy {energy:.10g} ({energy / frame.grid.sites:.4f} per site)")
    rows = [
        [name, *(f"{values[k]:z.4f}" for values in columns.values())]
        for k, name in enumerate(names)
    ]
    print_table(["pattern", "alpha", "share", "distance", "overlap"], rows)
