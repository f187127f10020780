"""A print figure of patterns."""

import math
from collections.abc import Sequence

from hopscape.app.render.colours import cell_pixels, pattern_colours
from hopscape.app.render.lattice import spin_pixels
from hopscape.app.render.paper import figure_file
from hopscape.engine.arrays import Spins
from hopscape.engine.files import PathLike


def save_pattern_figure(
    cells: Spins, titles: Sequence[str], target: PathLike, dpi: float = 300, plain: bool = False
) -> None:
    """Draw each cell under its title: in its own colour where it is +1, or if `plain` in black."""
    across = min(len(cells), 8)
    down = math.ceil(len(cells) / across)
    with figure_file(target, (1.2 * across, 1.5 * down), dpi, {"titles": titles}) as figure:
        for k, cell in enumerate(cells):
            axes = figure.add_subplot(down, across, k + 1, title=titles[k])
            axes.imshow(
                spin_pixels(cell) if plain else cell_pixels(cell, pattern_colours(k + 1)[k]),
                interpolation="none",
            )
            axes.set_axis_off()
