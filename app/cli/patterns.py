"""`hopscape patterns`."""

from typing import Annotated, Any

import typer

from hopscape.app.cli.options import Field, Json, Radius, given, option
from hopscape.app.cli.output import check_outputs, print_diagram, print_json, print_table


def show(
    sets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SET]...",
            help="A bundled set (classic, between, mixed), or files that together make a set.",
        ),
    ] = None,
    radius: Radius = None,
    field: Field = None,
    beta: Annotated[
        float | None, option("Add the mean-field diagram and point at this β.", "B")
    ] = None,
    figure: Annotated[str | None, option("Draw the diagram as .png, .svg or .pdf.", "FILE")] = None,
    out: Annotated[
        str | None, option("Save the set as .txt, .csv, .npy, .png or .pbm.", "FILE")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show a pattern set, and its T = 0 or mean-field diagram."""
    from hopscape.app import render
    from hopscape.engine import GroundStates, MeanField, load_patterns, save_patterns
    from hopscape.engine.diagram.exports import report
    from hopscape.engine.lattice.patterns import cell_rows

    patterns = load_patterns(sets or "classic")
    check_outputs(figure=figure, out=out)
    theory = GroundStates(patterns, **given(radius=radius, field=field))
    warm = None if beta is None else MeanField(patterns, beta, theory.radius, theory.field)
    if figure:
        (render.save_tetrahedron if len(patterns) > 3 else render.save_cut)(warm or theory, figure)
    if out:
        save_patterns(patterns, out)
    if as_json:
        arrays: dict[str, Any] = {
            "patterns": patterns.cells,
            "correlations": patterns.correlations(),
            "matrix": theory.matrix,
            "mixtures": theory.mixtures,
        }
        values = {key: array.tolist() for key, array in arrays.items()} | report(theory)
        return print_json(values | given(mean_field=warm and report(warm)))
    _print_cells(patterns.drawings())
    for title, matrix, digits in (
        ("correlation", patterns.correlations(), 2),
        (f"C at radius {theory.radius}", theory.matrix, 2),
    ):
        rows = [[f"{value:z.{digits}f}" for value in row] for row in matrix]
        print_table(
            [title, *patterns.names],
            [[n, *row] for n, row in zip(patterns.names, rows, strict=True)],
        )
        print()
    print("At zero temperature:")
    print_diagram(report(theory))
    if warm:
        print(f"\nIn mean field at β = {warm.beta:g}:")
        print_diagram(report(warm))
    if len(theory.mixtures):
        print(
            f"\nMixtures that lie lower than every pattern somewhere ({len(theory.mixtures)} "
            "found):"
        )
        _print_cells({f"M{k + 1}": cell_rows(cell) for k, cell in enumerate(theory.mixtures[:8])})


def _print_cells(drawings: dict[str, list[str]]) -> None:
    columns = [[name, *rows] for name, rows in drawings.items()]
    width = max(len(line) for column in columns for line in column) + 3
    across = max(100 // width, 1)
    for first in range(0, len(columns), across):
        for lines in zip(*columns[first : first + across], strict=True):
            print("".join(line.ljust(width) for line in lines).rstrip())
        print()
