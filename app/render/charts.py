"""Drawing findings, for print and for the screen."""

import math
import textwrap
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from hopscape.app.render.colours import PATTERN_COLOURS, legible, pattern_colours
from hopscape.app.render.descriptions import describe
from hopscape.app.render.findings import Findings, Panel
from hopscape.app.render.paper import FIGURE_ENDINGS, figure_file
from hopscape.app.render.words import power_text
from hopscape.engine.arrays import Floats
from hopscape.engine.files import PathLike, ending

FINDINGS_ENDINGS = (*FIGURE_ENDINGS, ".csv")


def save_findings(
    result: Any, target: PathLike, size: tuple[float, float] | None = None, dpi: float = 300
) -> None:
    """Plot the result of a study as PNG, SVG or PDF, or write its curves as CSV."""
    findings = describe(result)
    if ending(Path(target), FINDINGS_ENDINGS, "a plot or table") == ".csv":
        return findings.save_csv(target)
    down, across = _grid(findings)
    usual = (max(3.4 * across, 5.2), (2.5 if down > 1 else 3) * down + 0.8)
    with figure_file(target, usual, dpi, findings.origin, size) as figure:
        draw_findings(findings, figure)


def _grid(findings: Findings) -> tuple[int, int]:
    count = len(findings.panels)
    across = count if count <= 3 else math.ceil(math.sqrt(count))
    return math.ceil(count / across), across


def draw_findings(findings: Findings, figure: Figure) -> None:
    dark = sum(to_rgb(figure.get_facecolor())) < 1.5
    colours = legible(pattern_colours(len(PATTERN_COLOURS)), dark)
    keys: dict[str, Any] = {}
    for number, panel in enumerate(findings.panels, 1):
        axes = figure.add_subplot(*_grid(findings), number)
        _draw_panel(axes, panel, colours)
        keys |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    figure.suptitle(textwrap.fill(findings.title, int(14 * figure.get_figwidth())))
    if keys:
        fitting = int(figure.get_figwidth() / (0.6 + 0.068 * max(map(len, keys))))
        columns = math.ceil(len(keys) / math.ceil(len(keys) / max(fitting, 1)))
        figure.legend([*keys.values()], [*keys], loc="outside lower center", ncols=columns)


def _draw_panel(axes: Axes, panel: Panel, colours: Floats) -> None:
    ink = matplotlib.rcParams["text.color"]
    if panel.heat:
        mesh = axes.pcolormesh(*panel.heat, cmap="RdBu_r", vmin=-1, vmax=1, shading="nearest")
        axes.figure.colorbar(mesh, ax=axes, ticks=[-1, 0, 1], pad=0.02)
    for label, x, y, error, index, style in panel.curves:
        colour = (
            ("0.1" if panel.heat else ink) if index < 0 else tuple(colours[index % len(colours)])
        )
        if style in ("dots", "joined", "hollow"):
            face = matplotlib.rcParams["axes.facecolor"] if style == "hollow" else colour
            line = "-" if style == "joined" else ""
            axes.errorbar(
                x, y, error, c=colour, marker="o", ms=4, mfc=face, ls=line, lw=1, label=label
            )
            continue
        axes.plot(
            x,
            y,
            c=colour,
            ls="--" if style == "dashed" else "-",
            lw=1.1 if index < 0 else 1.7,
            label=label,
        )
        if style == "band":
            axes.fill_between(x, y - error, y + error, color=colour, alpha=0.25, lw=0)
    for text, place in panel.marks.items():
        axes.axvline(place, c="0.55", ls=":", lw=1)
        axes.annotate(
            text,
            (place, 1),
            (0, 2),
            ("data", "axes fraction"),
            "offset points",
            size="small",
            ha="center",
        )
    axes.set(xlabel=panel.x_label, ylabel=panel.y_label, title=panel.title)
    if panel.y_range:
        axes.set_ylim(panel.y_range)
    if panel.ticks:
        axes.set_xticks([*panel.ticks.values()], [*panel.ticks])
        axes.set_xlim(0.5, len(panel.ticks) + 0.5)
    for name in panel.log:
        axes.set(**{f"{name}scale": "log"})
        axis = getattr(axes, f"{name}axis")
        low, high = axis.get_view_interval()
        if high / low < 300:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        else:  # mathtext is off
            axis.set_major_formatter(FuncFormatter(lambda value, _: power_text(value)))
        axis.set_minor_formatter(NullFormatter())
