"""`hopscape reproduce`."""

import sys
from typing import Annotated

import typer

from hopscape.app.cli.options import Json, Seed, Workers, given, option
from hopscape.app.cli.output import print_json, progress_bar


def reproduce(
    out: Annotated[str, option("The folder to write, or to resume in.", "DIR")],
    patterns: Annotated[
        str | None,
        option("The thesis's four patterns, if you have them [default: classic].", "SET"),
    ] = None,
    quick: Annotated[
        bool, option("Small lattices and few samples: a check, not a result.", None, "--quick")
    ] = False,
    seed: Seed = None,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Recompute the thesis's tables, figures and movies."""
    from hopscape.app.thesis.reproduction import reproduce

    try:
        with progress_bar("Reproducing") as update:
            report = reproduce(
                out,
                quick=quick,
                workers=workers,
                progress=update,
                **given(patterns=patterns, seed=seed),
            )
    except KeyboardInterrupt:
        print(f"hopscape: interrupted; the same command resumes in {out}.", file=sys.stderr)
        raise typer.Exit(130) from None
    if as_json:
        return print_json({"report": str(report.path), "comparisons": report.comparisons()})
    if quick:
        print("A quick check on tiny lattices; these are not results.")
    print(*report.verdicts(), f"The report is {report.path}", sep="\n")
