"""A print figure of a pattern set."""

import math

from hopscape.app.render.colours import cell_pixels, pattern_colours
from hopscape.app.render.paper import figure_file
from hopscape.engine.files import PathLike
from hopscape.engine.lattice.patterns import PatternSet


def save_pattern_figure(patterns: PatternSet, target: PathLike, dpi: float = 300) -> None:
    """Draw each pattern's cell under its name, coloured where it is +1."""
    across, colours = min(len(patterns), 8), pattern_colours(len(patterns))
    down = math.ceil(len(patterns) / across)
    with figure_file(
        target, (1.3 * across, 1.5 * down), dpi, {"patterns": patterns.drawings()}
    ) as figure:
        for k, name in enumerate(patterns.names):
            axes = figure.add_subplot(down, across, k + 1)
            axes.imshow(cell_pixels(patterns[k], colours[k]), interpolation="none")
            axes.set_title(name)
            axes.set_axis_off()
