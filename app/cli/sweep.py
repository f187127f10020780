"""`hopscape sweep`."""

import sys
from typing import Annotated

import typer

from hopscape.app.cli.diagram import print_series
from hopscape.app.cli.options import (
    Field,
    Json,
    Patterns,
    Radius,
    Rule,
    Seed,
    Workers,
    given,
    option,
)
from hopscape.app.cli.output import progress_bar
from hopscape.app.typed import betas, count, pair


def sweep(
    patterns: Patterns = None,
    beta: Annotated[
        str, option("The inverse temperature; several give a series [default: 1].", "B[,B...]")
    ] = "1",
    size: Annotated[
        str, option("The lattice; several give a series [default: 250x250].", "ROWSxCOLS[,...]")
    ] = "250",
    samples: Annotated[
        str | None,
        option(
            "How many runs; more than --out holds refines it [default: 640 for four patterns, or "
            "1600 if mixtures abound].",
            "N",
        ),
    ] = None,
    protocol: Annotated[
        str | None,
        option("adaptive (the default), or thesis: 4000 uniform samples of 3e6 steps.", "NAME"),
    ] = None,
    steps: Annotated[
        str | None, option("The full length of a run [default: 48 sweeps].", "N")
    ] = None,
    radius: Radius = None,
    field: Field = None,
    boundary: Annotated[
        str | None,
        option("rotate (each pattern in turn, the default), a pattern, periodic or free.", "NAME"),
    ] = None,
    rule: Rule = None,
    seed: Seed = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, option("Run on the Dask scheduler at this address.", "ADDRESS")
    ] = None,
    out: Annotated[str | None, option("The .sweep file to write, or to resume.", "FILE")] = None,
    as_json: Json = False,
) -> None:
    """Compute or resume a phase diagram."""
    from hopscape.engine import load_patterns, sweep_series

    options = given(
        samples=samples and count("--samples", samples),
        steps=steps and count("--steps", steps),
        protocol=protocol,
        radius=radius,
        field=field,
        boundary=boundary,
        rule=rule,
        seed=seed,
        workers=workers,
        scheduler=scheduler,
        path=out,
    )
    cells = load_patterns("classic" if patterns is None else patterns)
    values, sizes = betas("--beta", beta), [pair("--size", one) for one in size.split(",")]
    try:
        with progress_bar("Sampling") as update:
            series = sweep_series(
                cells, values, sizes, progress=lambda now: update(now.done, now.total), **options
            )
    except KeyboardInterrupt:
        hint = f"the same command resumes {out}" if out else "with --out, a sweep can be resumed"
        print(f"hopscape: interrupted; {hint}.", file=sys.stderr)
        raise typer.Exit(130) from None
    print_series(series, "root", as_json)
