"""What all print figures share: their style, their size and their saving."""

import io
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import RLock
from typing import Any

import matplotlib
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from hopscape.app.render.colours import INK
from hopscape.engine.arrays import Array
from hopscape.engine.errors import InputError, number
from hopscape.engine.files import PathLike, ending, replacing, writable

FIGURE_ENDINGS = (".png", ".svg", ".pdf")
_MAX_PIXELS = 200_000_000
_STYLE: Any = {
    "text.parse_math": False,  # a pattern may be called $x$
    "text.color": INK,
    "figure.titlesize": "medium",
    "axes.titlesize": "medium",
    "pdf.fonttype": 42,
    "hatch.linewidth": 0.6,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_INKED = ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color")
_STYLE_LOCK = RLock()  # matplotlib's style is global


@contextmanager
def styled(shrink: float = 1.0) -> Iterator[None]:
    """All lettering is sized relative to the base font, which `shrink` scales."""
    with _STYLE_LOCK, matplotlib.rc_context(_STYLE | {"font.size": 9 * shrink}):
        yield


@contextmanager
def figure_file(
    target: PathLike,
    usual: tuple[float, float],
    dpi: float,
    origin: Mapping[str, Any],
    size: tuple[float, float] | None = None,
) -> Iterator[Figure]:
    """Yield a figure of `size` inches or else the `usual`, and save it with what made it."""
    suffix = ending(writable(target), FIGURE_ENDINGS, "a figure")
    width, height = (number("A figure's side in inches", side, 1, 100) for side in size or usual)
    if width * height * number("dpi", dpi, 20, 2400) ** 2 > _MAX_PIXELS and suffix == ".png":
        raise InputError("That figure would have over 200 million pixels; use SVG or PDF.")
    with styled(min(1, 1.15 * width / usual[0], 1.15 * height / usual[1])):
        figure = Figure((width, height), dpi, layout="constrained")
        yield figure
        metadata = {"Subject" if suffix == ".pdf" else "Description": json.dumps(origin)}
        drawn = io.BytesIO()  # matplotlib's PDF writer hides a full disk behind another error
        figure.savefig(drawn, format=suffix[1:], metadata=metadata)
        with replacing(target) as scratch:
            scratch.write_bytes(drawn.getbuffer())


def figure_pixels(
    draw: Callable[[Figure], object],
    size: tuple[int, int],
    ratio: float = 1.0,
    ink: Any = INK,
    paper: Any = "white",
) -> Array:
    """Return a figure as RGB bytes, for `size` logical pixels of `ratio` real ones each."""
    colours: Any = dict.fromkeys(_INKED, ink) | {"axes.facecolor": paper}
    with styled(), matplotlib.rc_context(colours):
        figure = Figure(
            (size[0] / 96, size[1] / 96), 96 * ratio, facecolor=paper, layout="constrained"
        )
        draw(figure)
        canvas: Any = FigureCanvasAgg(figure)
        canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
