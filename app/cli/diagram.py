"""`hopscape diagram`."""

import re
from typing import TYPE_CHECKING, Annotated, Any

import typer

from hopscape.app.cli.options import Fps, Json, given, option
from hopscape.app.cli.output import (
    check_outputs,
    print_diagram,
    print_json,
    print_table,
    progress_bar,
)
from hopscape.app.typed import numbers, pair
from hopscape.engine.errors import InputError, choice, number, whole

if TYPE_CHECKING:
    from hopscape.engine import Cut, Diagram, Section, Series

FIGURES = ("tetrahedron", "cut", "sheet", "series")
_SHOWN = ("samples", "walls", "theory")
_HIDDEN = ("lines", "point")


def show(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A .sweep file.")],
    label: Annotated[str | None, option("Label samples by shares or by distances.", "RULE")] = None,
    fill: Annotated[
        str | None, option("Fill from the scores, or by neighbour majority.", "NAME")
    ] = None,
    method: Annotated[
        str, option("Find the point by root (the default) or by cube.", "NAME")
    ] = "root",
    member: Annotated[
        int | None, option("Which diagram of a series, from 1 in rising β or size.", "N")
    ] = None,
    stability: Annotated[
        str | None, option("Test these weights with each pattern on the boundary.", "ALPHA")
    ] = None,
    csv: Annotated[str | None, option("Export the samples.", "FILE.csv")] = None,
    grid: Annotated[str | None, option("Export the filled grid.", "FILE.npz")] = None,
    surfaces: Annotated[
        str | None, option("Export the regions' surfaces for ParaView.", "FILE.vtp")
    ] = None,
    figure: Annotated[str | None, option("Draw a figure as .png, .svg or .pdf.", "FILE")] = None,
    kind: Annotated[
        str | None, option("The figure: tetrahedron, cut, sheet or series.", "NAME")
    ] = None,
    inches: Annotated[str | None, option("The figure's size.", "WIDTHxHEIGHT")] = None,
    dpi: Annotated[float, option("Its pixels an inch [default: 300].", "N")] = 300,
    turntable: Annotated[str | None, option("Film one turn of the tetrahedron.", "MOVIE")] = None,
    cut_movie: Annotated[str | None, option("Film the cut moving through.", "MOVIE")] = None,
    frames: Annotated[
        int | None, option("Frames in a movie [default: 125], or cuts in a sheet [9].", "N")
    ] = None,
    fps: Fps = 25,
    pixels: Annotated[int | None, option("A movie's height [default: 720].", "N")] = None,
    cut: Annotated[
        str | None,
        option("Such as a4=0.3, a1+a2=0.5 or a1+0.4a2=0.3; without =, through the point.", "PLANE"),
    ] = None,
    section: Annotated[
        str | None, option("With five or more patterns, the four to show, such as 1,2,3,5.", "LIST")
    ] = None,
    hold: Annotated[
        str | None, option("The weights of the other patterns [default: at the point].", "LIST")
    ] = None,
    opening: Annotated[str, option("cutaway (the default), cut or whole.", "NAME")] = "",
    regions: Annotated[
        str, option("solid, translucent or hidden: one for all, or one each.", "LIST")
    ] = "",
    explode: Annotated[float, option("Draw the regions apart, 0 to 1.", "X")] = 0,
    show: Annotated[str, option("Add any of samples, walls, theory.", "LIST")] = "",
    hide: Annotated[str, option("Leave out any of lines, point.", "LIST")] = "",
    camera: Annotated[str | None, option("The viewpoint in degrees.", "AZIMUTH,ELEVATION")] = None,
    as_json: Json = False,
) -> None:
    """Report on a stored diagram, or export it."""
    from hopscape.app import render
    from hopscape.engine import Series, open_series, save_grid, save_samples, save_surfaces

    check_outputs(
        csv=csv,
        grid=grid,
        surfaces=surfaces,
        figure=figure,
        turntable=turntable,
        cut_movie=cut_movie,
    )
    series = open_series(file).using(label, fill)
    if member is not None:
        series = Series([series[whole("--member", member, 1, len(series)) - 1]])
    count = len(series[0].patterns)
    usual = "series" if len(series) > 1 else "tetrahedron" if count > 3 else "cut"
    kind = choice("--kind", kind or usual, FIGURES)
    sizes = given(size=inches and pair("--inches", inches, "WIDTHxHEIGHT"), dpi=dpi)
    if csv:
        save_samples(series, csv)
    if figure and kind == "series":
        render.save_series_plot(series, figure, method=method, **sizes)
        figure = None
    tested = None
    if any((grid, surfaces, figure, turntable, cut_movie, stability)):
        if len(series) > 1:
            listed = "; ".join(f"{n} for {title}" for n, title in enumerate(series.titles, 1))
            raise InputError(f"{file} holds a series; choose a diagram with --member ({listed}).")
        diagram = series[0]
        part = _section(diagram, method, section, hold)
        opening = opening or (
            "cut" if cut or cut_movie else "whole" if explode or regions else "cutaway"
        )
        view = {
            "section": part,
            "cut": cut and _cut(cut, part, diagram.coexistence(method).alpha),
            "look": _look(count, opening, regions, explode, show, hide),
            "method": method,
        }
        if camera:
            angles = [number("--camera", angle, -360, 360) for angle in numbers("--camera", camera)]
            view["camera"] = render.Camera(*angles[:2])
        if grid:
            save_grid(diagram, grid, part)
        if surfaces:
            save_surfaces(diagram, surfaces, part)
        if figure and kind == "sheet":
            render.save_contact_sheet(diagram, figure, **sizes, **given(count=frames), **view)
        elif figure:
            (render.save_cut if kind == "cut" else render.save_tetrahedron)(
                diagram, figure, **sizes, **view
            )
        for movie, name in ((turntable, "save_turntable"), (cut_movie, "save_cut_movie")):
            if movie:
                with progress_bar("Filming") as update:
                    options = given(frames=frames, fps=fps, pixels=pixels, progress=update)
                    getattr(render, name)(diagram, movie, **options, **view)
        if stability:
            tested = _stability(diagram, numbers("--stability", stability))
    print_series(series, method, as_json, tested)


def print_series(
    series: "Series", method: str, as_json: bool, stability: list[dict[str, Any]] | None = None
) -> None:
    """Report on every diagram. In JSON a lone one stands at the top level, several in "series"."""
    from hopscape.app.render.words import source_text
    from hopscape.engine.diagram.exports import origin, report

    reports = []
    for diagram in series:
        counts = {"samples": len(diagram.samples), "planned_samples": diagram.target}
        ready = diagram.fillable or len(series) == 1
        results = report(diagram, diagram.coexistence(method)) if ready else {}
        reports.append(counts | results | {"settings": origin(diagram)})
        if not as_json:
            unfinished = f" of {diagram.target}; the same sweep command resumes it"
            print("\n" * (len(reports) > 1) + source_text(diagram), end="")
            print(unfinished * (len(diagram.samples) < diagram.target))
            if results:
                print_diagram(results)
    if as_json:
        whole_series = {"parameter": series.parameter, "series": reports}
        print_json((reports[0] if len(series) == 1 else whole_series) | given(stability=stability))
    elif stability:
        rows = [[str(value) for value in row.values()] for row in stability]
        print()
        print_table(list(stability[0]), rows)


def _stability(diagram: "Diagram", alpha: list[float]) -> list[dict[str, Any]]:
    from hopscape.engine import Stability

    return Stability(alpha=alpha, **vars(diagram.settings)).rows()


def _section(diagram: "Diagram", method: str, chosen: str | None, hold: str | None) -> "Section":
    from hopscape.engine import Section

    count = len(diagram.patterns)
    if count <= 4:
        if chosen or hold:
            raise InputError("--section and --hold are for five or more patterns.")
        return Section.of(count)
    picks = [whole("--section", k, 1, count) - 1 for k in numbers("--section", chosen or "1,2,3,4")]
    if not hold:
        return Section.of(count, picks, diagram.coexistence(method).alpha)
    held = [number("--hold", weight, 0, 1) for weight in numbers("--hold", hold)]
    if len(held) != count - 4:
        raise InputError(f"--hold needs {count - 4} weights, one for each pattern not shown.")
    others = dict(zip((k for k in range(count) if k not in picks), held, strict=False))
    return Section.of(count, picks, [others.get(k, 0) for k in range(count)])


def _cut(text: str, section: "Section", point: Any) -> "Cut":
    from hopscape.engine import Cut

    left, _, right = text.replace(" ", "").lower().partition("=")
    weights = [0.0] * 4
    for term in left.split("+"):
        found = re.fullmatch(r"(\d*\.?\d+)?\*?(?:alpha|a|α)(\d+)", term)
        if not found or int(found[2]) - 1 not in section.chosen or len(section.chosen) < 4:
            shown = ", ".join(f"a{k + 1}" for k in section.chosen)
            raise InputError(f"--cut is a sum of four patterns' weights ({shown}), not '{term}'.")
        weights[section.chosen.index(int(found[2]) - 1)] += float(found[1] or 1)
    low, high = min(weights), max(weights)
    if low == high:
        raise InputError(f"--cut {text} is the same everywhere, so it is no plane.")
    cut = Cut(tuple((weight - low) / (high - low) for weight in weights))
    if right:
        level = number("The level of --cut", right, low * section.free, high * section.free)
        return cut.at((level / section.free - low) / (high - low))
    if (centre := section.locate(point)) is None:
        raise InputError(
            "There is no equal-score point to cut through; give a level, as in a4=0.3."
        )
    return cut.through(centre)


def _look(count: int, opening: str, regions: str, explode: float, show: str, hide: str) -> Any:
    from hopscape.app.render import Look

    switches = {choice("--show", word, _SHOWN): True for word in show.split(",") if word}
    switches |= {choice("--hide", word, _HIDDEN): False for word in hide.split(",") if word}
    inner = "samples" in switches or "walls" in switches
    finishes = (regions or ("translucent" if inner else "solid")).split(",")
    if len(finishes) not in (1, count):
        raise InputError(f"--regions needs one word, or one for each of the {count} patterns.")
    each = tuple(finishes * (count // len(finishes)))
    return Look(opening, each, number("--explode", explode, 0, 1), **switches)
