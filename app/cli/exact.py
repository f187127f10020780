"""`hopscape exact`."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from hopscape.app.cli.experiments import Alpha, Beta, Boundary, Size, Source, experiment_of
from hopscape.app.cli.options import Field, Fps, Json, Patterns, Radius, Seed, option
from hopscape.app.cli.output import check_outputs, print_json, progress_bar
from hopscape.app.typed import count, pair
from hopscape.engine.errors import counted

if TYPE_CHECKING:
    from hopscape.engine import ExactSampler
    from hopscape.engine.lattice.exact import Bounds


def exact(
    source: Source = None,
    patterns: Patterns = None,
    alpha: Alpha = None,
    beta: Beta = None,
    size: Size = None,
    radius: Radius = None,
    field: Field = None,
    boundary: Boundary = None,
    seed: Seed = None,
    limit: Annotated[
        str | None, option("The most sweeps to spend [default: about half a minute's worth].", "N")
    ] = None,
    image: Annotated[str | None, option("Draw the sample's spins.", "FILE.png")] = None,
    out: Annotated[str | None, option("Save the sample as an array of ±1.", "FILE.npy")] = None,
    movie: Annotated[str | None, option("Film the undecided sites melting away.", "FILE")] = None,
    fps: Fps = 25,
    as_json: Json = False,
) -> None:
    """Draw an exact sample of equilibrium, by coupling from the past."""
    import numpy as np

    from hopscape.app import render
    from hopscape.engine import Run
    from hopscape.engine.files import ending, replacing
    from hopscape.engine.lattice.exact import EXACT

    changes = {"beta": beta, "radius": radius, "field": field, "boundary": boundary, "seed": seed}
    experiment = experiment_of(
        source, patterns, alpha, size=size and pair("--size", size), **changes
    )
    experiment = experiment.replace(background=EXACT, shapes=(), changes=())
    check_outputs(fps, image=image, out=out, movie=movie)
    if out:
        ending(out, (".npy",), "the file of --out")
    sampler = experiment.sampler(count("--limit", limit) if limit else None)
    last: list[Bounds] = []

    def noted() -> Iterator["Bounds"]:
        for bounds in watched(sampler, 25 if movie else 1):
            last[:] = [bounds]
            yield bounds

    if movie:
        render.save_melting(sampler, movie, fps, noted())
    else:
        for _ in noted():
            pass
    run = Run(experiment)
    if image:
        render.save_image(run, image, render.Style("spins"))
    if out:
        with replacing(out) as scratch:
            np.save(scratch, run.frame().spins)
    frame, sweeps = run.frame(), last[0].length
    if as_json:
        measures = {
            "energy": frame.energy(),
            "overlaps": frame.overlaps().tolist(),
            "shares": frame.shares().tolist(),
        }
        return print_json(
            {"method": sampler.method, "sweeps": sweeps, "seed": sampler.seed} | measures
        )
    print(
        f"An exact sample by {sampler.method}: every start {counted(sweeps, 'sweep')} back leads "
        "to it."
    )
    print(f"energy {frame.energy():.10g} ({frame.energy() / frame.grid.sites:.4f} per site)")


def watched(sampler: "ExactSampler", views: int = 1) -> Iterator["Bounds"]:
    """Run the sampler, with any warning first and then its progress towards the limit."""
    if sampler.warning:
        print(
            f"hopscape: {sampler.warning} Trying for up to {sampler.limit} sweeps.", file=sys.stderr
        )
    with progress_bar("Coupling from the past") as update:
        for bounds in sampler.melt(views):
            update(bounds.work, sampler.limit)
            yield bounds
        update(1, 1)
