"""`hopscape solve`."""

import sys
import textwrap
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopscape.app.cli.options import Fps, Json, Seed, Workers, given, option
from hopscape.app.cli.output import (
    check_outputs,
    print_json,
    print_table,
    progress_bar,
    publish,
)
from hopscape.app.typed import count
from hopscape.engine.errors import InputError

if TYPE_CHECKING:
    from hopscape.engine.network.solver import Answer


def solve(
    file: Annotated[
        str,
        typer.Argument(
            metavar="FILE",
            help="A TSPLIB, DIMACS, Gset or CSV file, or an example: cities, map, school, cut.",
        ),
    ],
    colours: Annotated[
        int | None,
        option(
            "For a graph to colour [default: as few as can be found].", "N", "--colours", "--colors"
        ),
    ] = None,
    hours: Annotated[
        int | None, option("The hours in a timetable's week [default: as few as will do].", "N")
    ] = None,
    method: Annotated[
        str | None,
        option(
            "anneal (the default), tabu, multistart, p-star or walk; for tours also hopfield-tank "
            "and hopfield-tank-textbook.",
            "NAME",
        ),
    ] = None,
    moves: Annotated[
        str | None,
        option(
            "keeping (the default) keeps the constraints; flips is the textbook machine.", "NAME"
        ),
    ] = None,
    work: Annotated[
        str | None, option("The most moves to consider [default: a few seconds' worth].", "N")
    ] = None,
    first: Annotated[
        float | None, option("The first temperature [default: from the problem].", "C", "--from")
    ] = None,
    last: Annotated[
        float | None, option("The last temperature [default: from the problem].", "C", "--to")
    ] = None,
    ratio: Annotated[
        float | None, option("The cooling after each round [default: 0.95].", "X")
    ] = None,
    patience: Annotated[
        int | None, option("End a run after so many rounds with no change [default: 3].", "N")
    ] = None,
    rule: Annotated[str | None, option("metropolis (the default) or heat-bath.", "NAME")] = None,
    order: Annotated[
        str | None, option("Try moves in-turn (the default) or in random order.", "NAME")
    ] = None,
    seed: Seed = None,
    compare: Annotated[
        bool, option("Instead, compare the five searches at equal work.", None, "--compare")
    ] = False,
    figure: Annotated[
        str | None, option("Draw the answer, or the comparison, as .png, .svg or .pdf.", "FILE")
    ] = None,
    csv: Annotated[str | None, option("Write the answer, or the comparison.", "FILE.csv")] = None,
    movie: Annotated[str | None, option("Film the run that found the answer.", "FILE")] = None,
    fps: Fps = 25,
    workers: Workers = None,
    as_json: Json = False,
) -> None:
    """Anneal a tour, colouring, timetable or cut. With no valid answer, the status is 1."""
    from hopscape.app import render
    from hopscape.app.render.descriptions import describe
    from hopscape.engine import Cooling, compare_searches, load_problem, searching
    from hopscape.engine.network.solver import best_run

    cooled = given(first=first, last=last, ratio=ratio, patience=patience, rule=rule, order=order)
    options = given(moves=moves, work=work and count("--work", work), seed=seed)
    problem = load_problem(file, colours, hours)
    check_outputs(fps, figure=figure, csv=csv, movie=movie)
    if compare:
        if movie or method or cooled:
            raise InputError("--compare runs every method with its defaults, and makes no movie.")
        with progress_bar("Comparing") as update:
            comparison = compare_searches(problem, workers=workers, progress=update, **options)
        results = {"works": comparison.works, "lowest": comparison.lowest}
        return publish(results, describe(comparison), figure, csv, as_json)
    options |= given(method=method)
    with progress_bar("Searching") as update:
        search = searching(problem, cooling=Cooling(**cooled), **options)
        glimpses, answer = best_run(search, progress=update)
    origin: dict[str, Any] = {"seed": 1} | options | cooled
    if figure:
        render.save_answer(answer, figure, **origin)
    if csv:
        answer.save_csv(csv, **origin)
    if movie:
        with progress_bar("Filming") as update:
            render.save_search(glimpses, movie, fps, update, **origin)
    _report(answer, as_json)
    if not answer.valid:
        print(f"hopscape: {answer.verdict}", file=sys.stderr)
        raise typer.Exit(1)


def _report(answer: "Answer", as_json: bool) -> None:
    problem = answer.problem
    if as_json:
        results = {
            name: getattr(answer, name)
            for name in ("valid", "cost", "solution", "broken", "energy", "work")
        }
        sizes = {
            name: getattr(problem, name) for name in ("colours", "hours") if hasattr(problem, name)
        }
        return print_json(results | sizes | {"problem": problem.title})
    print(problem.title)
    if not answer.valid:
        return print(
            *answer.broken[:20],
            *[f"and {len(answer.broken) - 20} more"] * (len(answer.broken) > 20),
            sep="\n",
        )
    header, *rows = problem.table(answer.plan)
    if len(header) > 2:
        print_table(header, [[*map(str, row)] for row in rows])
    else:
        print(
            textwrap.fill(
                f"{header[1]} by {header[0]}: {', '.join(map(str, answer.solution))}", 100
            )
        )
    print(answer.verdict)
